// A weak definition of every function in the real driver, so that any program loads and a call that
// is not simulated fails by name. The build lists the functions from the toolkit's own library.
#include "driver.hpp"

namespace streamtidy::sim {

CUresult refuse(const char *name) {
  const std::lock_guard<std::recursive_mutex> lock(driverMutex());
  ++driver().callCount;
  driver().reports.add(StreamtidySimUnimplemented, std::string(name) + " is not simulated");
  return CUDA_ERROR_NOT_SUPPORTED;
}

} // namespace streamtidy::sim

// The label keeps these apart from cuda.h's declarations and its renaming macros.
#define DRIVER_FUNCTION(name)                                                                      \
  extern "C" CUresult refuse_##name() __asm__(#name) __attribute__((weak, visibility("default"))); \
  CUresult refuse_##name() { return streamtidy::sim::refuse(#name); }

#include "driver_functions.inc"
