// Included before every CUDA file. It supplies what nvcc provides implicitly and Clang does not.

#pragma once
#pragma clang system_header

#include <__clang_cuda_runtime_wrapper.h>

// Clang defines it as empty, which breaks `#if __CUDACC__`.
#undef __CUDACC__
#define __CUDACC__ 1

#include <math.h>
#include <time.h>

// nvcc offers its device overloads of min and max to host code too.
#define STREAMTIDY_MIN_MAX(Result, A, B)                                                           \
  __host__ inline Result min(A a, B b) { return (Result)a < (Result)b ? (Result)a : (Result)b; }   \
  __host__ inline Result max(A a, B b) { return (Result)a < (Result)b ? (Result)b : (Result)a; }
#define STREAMTIDY_MIN_MAX_MIXED(Wide, Narrow)                                                     \
  STREAMTIDY_MIN_MAX(Narrow, Narrow, Narrow)                                                       \
  STREAMTIDY_MIN_MAX(Wide, Wide, Wide)                                                             \
  STREAMTIDY_MIN_MAX(Wide, Wide, Narrow)                                                           \
  STREAMTIDY_MIN_MAX(Wide, Narrow, Wide)
STREAMTIDY_MIN_MAX_MIXED(unsigned, int)
STREAMTIDY_MIN_MAX_MIXED(unsigned long, long)
STREAMTIDY_MIN_MAX_MIXED(unsigned long long, long long)
STREAMTIDY_MIN_MAX_MIXED(double, float)
#undef STREAMTIDY_MIN_MAX_MIXED
#undef STREAMTIDY_MIN_MAX

// Clang has the loads and stores with cache hints for only some types.
#define STREAMTIDY_LOAD(name)                                                                      \
  template <class T> __device__ T name(const T *address) { return *address; }
#define STREAMTIDY_STORE(name)                                                                     \
  template <class T, class U> __device__ void name(T *address, U value) { *address = value; }
STREAMTIDY_LOAD(__ldca)
STREAMTIDY_LOAD(__ldcg)
STREAMTIDY_LOAD(__ldcs)
STREAMTIDY_LOAD(__ldcv)
STREAMTIDY_LOAD(__ldlu)
STREAMTIDY_STORE(__stcg)
STREAMTIDY_STORE(__stcs)
STREAMTIDY_STORE(__stwb)
STREAMTIDY_STORE(__stwt)
#undef STREAMTIDY_LOAD
#undef STREAMTIDY_STORE
