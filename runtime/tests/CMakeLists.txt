# Each program is linked once, and the loader's path decides which driver it runs on.

find_package(GTest REQUIRED)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/sim/include)
  target_link_libraries(${name} PRIVATE streamtidy::rt GTest::gtest GTest::gtest_main)
  # Optimizing would double the build time and find nothing more.
  target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  # Lets the weak references to the simulator be resolved at run time.
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_options(${name} PRIVATE $<$<LINK_LANGUAGE:CXX>:-pie>)
endfunction()

function(test_on_simulator name)
  add_test(NAME runtime.sim.${name} COMMAND ${ARGN})
  set_tests_properties(runtime.sim.${name} PROPERTIES
    ENVIRONMENT LD_LIBRARY_PATH=$<TARGET_FILE_DIR:streamtidy_sim> TIMEOUT 300)
endfunction()

function(test_on_gpu name)
  if(STREAMTIDY_RT_GPU_TESTS)
    add_test(NAME runtime.gpu.${name} COMMAND ${ARGN})
    set_tests_properties(runtime.gpu.${name} PROPERTIES TIMEOUT 300)
  endif()
endfunction()

function(test_on_both name)
  test_on_simulator(${name} ${ARGN})
  test_on_gpu(${name} ${ARGN})
endfunction()

add_test_program(rt-neighbours-tests neighbours_test.cpp)
test_on_both(neighbours rt-neighbours-tests)
if(STREAMTIDY_RT_SANITIZE STREQUAL "thread") # The rest has no threads to speak of.
  return()
endif()

add_test_program(rt-tests bridge_test.cpp core_test.cpp driver_test.cpp graph_test.cpp)
test_on_both(suite rt-tests)

add_test_program(rt-per-thread-tests per_thread_test.cpp)
target_compile_definitions(rt-per-thread-tests PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
test_on_both(per-thread rt-per-thread-tests)

add_test_program(rt-sim-tests sim_test.cpp)
target_link_libraries(rt-sim-tests PRIVATE streamtidy::sim)
test_on_simulator(faults-and-races rt-sim-tests)

add_test_program(rt-cccl-tests cccl_test.cpp)
list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl) # Its place in CUDA 13.
target_include_directories(rt-cccl-tests SYSTEM PRIVATE ${cccl})
test_on_both(cccl rt-cccl-tests)

if(NOT STREAMTIDY_RT_SANITIZE) # Too slow there.
  add_executable(rt-call-sequences call_sequences.cpp)
  target_link_libraries(rt-call-sequences PRIVATE streamtidy::rt)
  target_compile_options(rt-call-sequences PRIVATE -O0)
  test_on_both(call-sequences rt-call-sequences check ${CMAKE_CURRENT_SOURCE_DIR}/call_sequences.txt)
endif()

if(STREAMTIDY_RT_GPU_TESTS)
  enable_language(CUDA)
  add_test_program(rt-runtime-api-tests runtime_api_test.cu)
  test_on_gpu(runtime-api rt-runtime-api-tests)
endif()

foreach(example two-streams graph tensor)
  test_on_both(example-${example} rt-example-${example})
  set_tests_properties(runtime.sim.example-${example} PROPERTIES
    FAIL_REGULAR_EXPRESSION "streamtidy-sim:")
endforeach()
test_on_simulator(example-simulator rt-example-simulator)
test_on_gpu(example-kernel rt-example-kernel)

if(TARGET streamtidy_rt_python)
  set(python ${CMAKE_COMMAND} -E env PYTHONPATH=$<TARGET_FILE_DIR:streamtidy_rt_python>
    PYTHONDONTWRITEBYTECODE=1 ${STREAMTIDY_RT_PYTHON_EXECUTABLE})
  execute_process(COMMAND ${STREAMTIDY_RT_PYTHON_EXECUTABLE} -c "import pytest"
    RESULT_VARIABLE pytest_is_missing ERROR_QUIET)
  if(pytest_is_missing)
    message(STATUS "Skipping the Python module's tests: they need 'pip install pytest'")
  else()
    set(pytest ${python} -m pytest -q -p no:cacheprovider)
    test_on_both(python ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_module.py)
    test_on_gpu(frameworks ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_frameworks.py)
  endif()
  test_on_gpu(example-frameworks ${python} ${PROJECT_SOURCE_DIR}/examples/frameworks.py)
endif()

if(NOT STREAMTIDY_RT_SANITIZE)
  add_library(rt-sound-views OBJECT dangling_views.cpp)
  target_link_libraries(rt-sound-views PRIVATE streamtidy::rt)
  target_compile_options(rt-sound-views PRIVATE -Werror)

  find_program(STREAMTIDY_RT_CLANG NAMES clang++-22 clang++)
  if(STREAMTIDY_RT_CLANG)
    list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE cuda_flags)
    set(parse_views ${STREAMTIDY_RT_CLANG} -std=c++17 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
      ${cuda_flags} ${CMAKE_CURRENT_SOURCE_DIR}/dangling_views.cpp)
    add_test(NAME runtime.sound-views COMMAND ${parse_views} -Wall -Werror)
    foreach(owner STREAM EVENT)
      add_test(NAME runtime.dangling-view.${owner} COMMAND ${parse_views} -D${owner})
      set_tests_properties(runtime.dangling-view.${owner} PROPERTIES
        PASS_REGULAR_EXPRESSION "warning: [^\n]*temporary")
    endforeach()
  else()
    message(STATUS "Skipping the tests of the dangling-view warning: they need Clang")
  endif()

  add_test(NAME runtime.install COMMAND ${CMAKE_COMMAND}
    -DBUILD=${PROJECT_BINARY_DIR} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/install
    -DEXAMPLES=${PROJECT_SOURCE_DIR}/examples -DGENERATOR=${CMAKE_GENERATOR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} -DTOOLKIT=${CUDAToolkit_BIN_DIR}/..
    -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)
endif()
