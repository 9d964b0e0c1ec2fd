#include <cuda_runtime.h>

struct Mapping {
  void *host = nullptr;
  void *device = nullptr;
};

enum class Outcome { Mapped, NotRegistered, NoAddress };

template <class T> static Outcome map_span(T *data, size_t count, Mapping &out) {
  if (cudaHostRegister(data, count * sizeof(T), cudaHostRegisterMapped) != cudaSuccess)  // EXPECT: stream-acquire-before-fallible-query
    return Outcome::NotRegistered;
  void *device = nullptr;
  if (cudaHostGetDevicePointer(&device, data, 0) != cudaSuccess) {  // EXPECT: stream-acquire-before-fallible-query
    return Outcome::NoAddress;  // EXPECT: stream-acquire-before-fallible-query
  }
  out = Mapping{data, device};
  return Outcome::Mapped;
}

bool checksum_in_place(float *data, size_t count, void (*run)(const void *, size_t)) {
  Mapping m;
  if (map_span(data, count, m) != Outcome::Mapped) return false;  // EXPECT: stream-acquire-before-fallible-query
  run(m.device, count);
  cudaDeviceSynchronize();
  cudaHostUnregister(m.host);
  return true;
}
