// Correct uses of the tensor bridge. A mistake inside the runtime shows as a race here.

#include <streamtidy/rt/array_interface.hpp>
#include <streamtidy/rt/copy.hpp>
#include <streamtidy/rt/dlpack.hpp>

namespace rt = streamtidy::rt;

rt::Tensor importFromProducer(const rt::ArrayInterface &array, rt::StreamView stream,
                              CUstream producer) {
  return rt::fromArrayInterface(array, nullptr, stream, rt::StreamView(producer));
}
