// What generated programs call beside CUDA and the runtime library.
//
// The checker and nvcc see plain loads, stores and <<<>>> launches. With SIMULATED, each load and
// store is declared to the simulated driver, and a launch runs the kernel's body as a host
// function.
#pragma once

#include <cuda.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

/// Takes a value that the host has read. The values of one run make up its digest.
void observe(int value);
/// Makes the simulated run faulty, from a host function, which cannot throw.
void noteFault(const char *cause);

#ifdef SIMULATED
#include <streamtidy/sim.h>

#include <functional>

#define KERNEL inline
#define ANYWHERE
#define LAUNCH(kernel, threads, stream, ...) launchWith(kernel, threads, stream, __VA_ARGS__)

extern int currentThread;
void launch(int threads, CUstream stream, std::function<void()> body);

template <class Kernel, class... Arguments>
void launchWith(Kernel *kernel, int threads, CUstream stream, Arguments... arguments) {
  launch(threads, stream, [=] { kernel(arguments...); });
}

inline int threadIndex() { return currentThread; }
inline void declare(const int *address, int count, bool isWrite) {
  streamtidySimAccess(address, count * sizeof(int), isWrite);
}
#else
#define KERNEL static __global__
#define ANYWHERE __host__ __device__
#define LAUNCH(kernel, threads, stream, ...) kernel<<<1, threads, 0, stream>>>(__VA_ARGS__)

inline __device__ int threadIndex() {
#ifdef ON_GPU // Slow kernels make a missing wait show in the data.
  for (const long long start = clock64(); clock64() - start < 400000;) {
  }
#endif
  return threadIdx.x;
}
inline ANYWHERE void declare(const int *, int, bool) {}
#endif

#if defined(SIMULATED) || defined(ON_GPU)
[[noreturn]] inline void fatal(CUresult status) { throw status; }
#else
[[noreturn]] inline void fatal(CUresult) { std::abort(); }
#endif

inline void ok(CUresult status) {
  if (status != CUDA_SUCCESS)
    fatal(status);
}

#if defined(SIMULATED) || defined(ON_GPU)
/// The caller that a contract stands for.
#define HIDDEN_CALL(function, ...)                                                                 \
  CUstream stream = nullptr;                                                                       \
  CUdeviceptr data = 0;                                                                            \
  ok(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));                                             \
  ok(cuMemAlloc(&data, 16 * sizeof(int)));                                                         \
  ok(cuMemsetD32Async(data, 0, 16, stream));                                                       \
  function(__VA_ARGS__, data, stream);                                                             \
  ok(cuMemsetD32Async(data, 0, 16, stream))
#else
#define HIDDEN_CALL(function, ...)
#endif

inline ANYWHERE int get(const int *from) {
  declare(from, 1, false);
  return *from;
}

inline ANYWHERE void put(int *to, int value) {
  declare(to, 1, true);
  *to = value;
}

inline int *ints(CUdeviceptr address) { return reinterpret_cast<int *>(address); }

/// Pageable memory, whose end of life the simulator sees as a write.
struct Pageable {
#ifdef SIMULATED
  int (&data)[16] = *new int[1][16](); // Never freed, since a faulty program still writes to it.
  bool &isAlive = *new bool(true);
  ~Pageable() {
    declare(data, 16, true);
    isAlive = false;
  }
#else
  int data[16] = {};
#endif
};

/// Follows a captured use of `memory`. An end of life before the launch is no race, but a fault.
#ifdef SIMULATED
#define MUST_BE_ALIVE(memory, stream) ok(cuLaunchHostFunc(stream, requireAlive, &memory.isAlive))
inline void CUDA_CB requireAlive(void *isAlive) {
  if (!*static_cast<bool *>(isAlive))
    noteFault("a graph uses memory that is out of scope");
}
#else
#define MUST_BE_ALIVE(memory, stream)
#endif

inline void CUDA_CB increment(void *cell) {
  put(static_cast<int *>(cell), get(static_cast<int *>(cell)) + 1);
}

/// Takes the status of a call that a host function made.
inline void okInCallback(CUresult status) {
  if (status == CUDA_ERROR_NOT_PERMITTED)
    noteFault("a host function calls the driver");
}

KERNEL void iota(int *to, int count, int first) {
  const int i = threadIndex();
  if (i < count)
    put(to + i, first + i);
}

KERNEL void bump(int *data, int offset, int count) {
  const int i = threadIndex();
  if (i < count)
    put(data + offset + i, get(data + offset + i) + 7);
}

/// Its extent is the launch size, and only its body shows that `from` is read.
KERNEL void add(int *to, int *from) {
  const int i = threadIndex();
  put(to + i, get(to + i) + get(from + i));
}

struct Program {
  void (*run)(bool a, bool b, bool c, int n);
  unsigned inputs; ///< Bits 0 to 3 say which of a, b, c and n it reads.
};

/// The generated file's programs.
std::vector<Program> programs();
