// cuSPARSE, whose descriptors hold the buffers.
// REQUIRES: cusparse
// RUN: %streamtidy %s -- %cusparse-flags | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <cusparse.h>

struct Product {
  cusparseHandle_t handle;
  cusparseSpMatDescr_t matrix;
  cusparseDnVecDescr_t in, out;

  Product(cudaStream_t stream, int *rows, int *columns, float *values, float *x, float *y) {
    cusparseCreate(&handle);
    cusparseSetStream(handle, stream);
    cusparseCreateCsr(&matrix, 8, 8, 8, rows, columns, values, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&in, 8, x, CUDA_R_32F);
    cusparseCreateDnVec(&out, 8, y, CUDA_R_32F);
  }

  void run() const {
    const float one = 1;
    cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, in, &one, out, CUDA_R_32F,
                 CUSPARSE_SPMV_ALG_DEFAULT, nullptr);
  }
};

void indices_written_on_another_stream(int *rows, int *columns, float *values, float *x, float *y) {
  Streams s;
  const Product product(s.b, rows, columns, values, x, y);
  WRITE(columns, s.a);
  product.run();
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void only_the_output_is_written(int *rows, int *columns, float *values, float *x, float *y) {
  Streams s;
  const Product product(s.b, rows, columns, values, x, y);
  product.run();
  READ(values, s.a);
  READ(x, s.a);
  READ(y, s.a);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void descriptor_is_given_another_buffer(int *rows, int *columns, float *values, float *x, float *y,
                                        float *other) {
  Streams s;
  const Product product(s.b, rows, columns, values, x, y);
  cusparseDnVecSetValues(product.out, other);
  product.run();
  READ(y, s.a);
}

// A dot product with its result in host memory can be captured.
void dot_product_in_a_graph(cusparseHandle_t handle, cusparseSpVecDescr_t x, cusparseDnVecDescr_t y,
                            void *workspace, cudaStream_t stream) {
  static float result;
  cudaGraph_t graph;
  cusparseSetStream(handle, stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cusparseSpVV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, x, y, &result, CUDA_R_32F, workspace);
  cudaStreamEndCapture(stream, &graph);
}
