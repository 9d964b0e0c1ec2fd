// With OpenMP, GCC's headers are on the path for omp.h, but its stdatomic.h must not be used.
// RUN: %streamtidy %s -- -std=c11 -fopenmp 2>&1 | FileCheck %s --implicit-check-not=error:
// CHECK: 0 findings in 1 file
#include <omp.h>
#include <stdatomic.h>

int next(atomic_int *counter) { return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed); }
