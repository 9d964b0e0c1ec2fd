cmake_minimum_required(VERSION 3.25)

# pip and pre-commit configure without a preset. LLVM 22 is needed anyway, so prefer its compiler.
if(SKBUILD AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-22 c++)
endif()

project(streamtidy VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(STREAMTIDY_STATIC "Link LLVM statically and leave out the clang-tidy plugin" OFF)
option(STREAMTIDY_RUNTIME "Build the runtime library, which needs a CUDA toolkit" ON)
option(STREAMTIDY_TESTS "Build the tests" ON)

if(STREAMTIDY_TESTS)
  enable_testing()
endif()

include(cmake/Llvm.cmake)
add_subdirectory(checker)
if(STREAMTIDY_RUNTIME)
  add_subdirectory(runtime)
endif()
if(STREAMTIDY_TESTS)
  add_subdirectory(test)
endif()
