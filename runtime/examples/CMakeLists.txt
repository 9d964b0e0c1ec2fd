# Also a project of its own, against an installed runtime.

cmake_minimum_required(VERSION 3.25)
project(streamtidy_rt_examples LANGUAGES CXX)
if(PROJECT_IS_TOP_LEVEL)
  find_package(streamtidy REQUIRED)
endif()

foreach(name two_streams graph tensor kernel simulator)
  string(REPLACE _ - target rt-example-${name})
  add_executable(${target} ${name}.cpp)
  target_link_libraries(${target} PRIVATE streamtidy::rt)
endforeach()
target_link_libraries(rt-example-simulator PRIVATE streamtidy::sim)
