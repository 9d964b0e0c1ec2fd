#include <cuda_runtime.h>

struct Mapping {
  void *host = nullptr;
  void *device = nullptr;
};

enum class Outcome { Mapped, NotRegistered, NoAddress };

template <class T> static Outcome map_span(T *data, size_t count, Mapping &out) {
  if (cudaHostRegister(data, count * sizeof(T), cudaHostRegisterMapped) != cudaSuccess)
    return Outcome::NotRegistered;
  void *device = nullptr;
  if (cudaHostGetDevicePointer(&device, data, 0) != cudaSuccess) {
    cudaHostUnregister(data);
    return Outcome::NoAddress;
  }
  out = Mapping{data, device};
  return Outcome::Mapped;
}

bool checksum_in_place(float *data, size_t count, void (*run)(const void *, size_t)) {
  Mapping m;
  if (map_span(data, count, m) != Outcome::Mapped) return false;
  run(m.device, count);
  cudaDeviceSynchronize();
  cudaHostUnregister(m.host);
  return true;
}
