# Defines streamtidy::rt, the library, and streamtidy::sim, the simulated driver.

include(CMakeFindDependencyMacro)
find_dependency(CUDAToolkit 12.5)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/streamtidyDriver.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/streamtidyTargets.cmake)
