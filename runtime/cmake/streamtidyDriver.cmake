# Defines streamtidy::cuda_driver, which links libcuda.so.1 and leaves it to the loader to find.
# Some CMake versions put the toolkit's stub of CUDA::cuda_driver in the run path, where it hides
# the real driver.

if(NOT CUDA_cuda_driver_LIBRARY)
  message(FATAL_ERROR "streamtidy::rt: the CUDA toolkit has no libcuda.so, not even in lib/stubs")
endif()
if(NOT TARGET streamtidy::cuda_driver)
  get_filename_component(streamtidy_driver_dir ${CUDA_cuda_driver_LIBRARY} DIRECTORY)
  add_library(streamtidy::cuda_driver INTERFACE IMPORTED GLOBAL)
  target_link_libraries(streamtidy::cuda_driver INTERFACE
    CUDA::toolkit -L${streamtidy_driver_dir} -lcuda)
endif()
