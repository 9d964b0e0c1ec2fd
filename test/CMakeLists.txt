# The lit suite runs with `lit build/test`; the unit tests run with ctest.

find_package(Python3 REQUIRED COMPONENTS Interpreter)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_subdirectory(fuzz EXCLUDE_FROM_ALL)

find_package(GTest REQUIRED)
include(GoogleTest)

# One program, streamtidy-FOLDER-tests, for each folder under unit/, which tests checker/FOLDER.
add_custom_target(streamtidy-unit-tests)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*/*.cpp)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "unit/([^/]+)/.*" "\\1" folder ${source})
  set(program streamtidy-${folder}-tests)
  if(NOT TARGET ${program})
    add_executable(${program})
    target_link_libraries(${program} PRIVATE
      streamtidy-${folder} streamtidy-clang GTest::gmock GTest::gtest_main)
    gtest_discover_tests(${program} TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST)
    add_dependencies(streamtidy-unit-tests ${program})
  endif()
  target_sources(${program} PRIVATE ${source})
endforeach()
target_compile_definitions(streamtidy-frontend-tests PRIVATE
  STREAMTIDY_PROGRAMS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/frontend/programs"
  STREAMTIDY_CLANG_RESOURCE_DIR="${STREAMTIDY_CLANG_RESOURCE_DIR}")
