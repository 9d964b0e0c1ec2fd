// cuDNN.
// REQUIRES: cudnn
// RUN: %streamtidy %s -- %cudnn-flags | FileCheck %s --implicit-check-not=warning:
#include "Inputs/streams.h"
#include <cudnn.h>

static void softmax(cudaStream_t stream, cudnnTensorDescriptor_t shape, float *x, float *y,
                    const float *scale) {
  cudnnHandle_t handle;
  cudnnCreate(&handle);
  cudnnSetStream(handle, stream);
  cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_FAST, CUDNN_SOFTMAX_MODE_INSTANCE, scale, shape, x,
                      scale, shape, y);
}

void input_written_on_another_stream(cudnnTensorDescriptor_t shape, float *x, float *y, float one) {
  Streams s;
  WRITE(x, s.a);
  softmax(s.b, shape, x, y, &one);
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-unsynchronized-buffer-use]
}

void input_read_on_another_stream(cudnnTensorDescriptor_t shape, float *x, float *y, float one) {
  Streams s;
  READ(x, s.a);
  softmax(s.b, shape, x, y, &one);
}

void scaling_factors_are_read_at_once(cudnnTensorDescriptor_t shape, float *x, float *y) {
  float *scale = pinnedFloats();
  softmax(newStream(), shape, x, y, scale);
  *scale = 2;
}

bool descriptor_is_lost(cudnnTensorDescriptor_t *out) {
  cudnnTensorDescriptor_t shape;
  if (cudnnCreateTensorDescriptor(&shape))
  // CHECK: :[[@LINE-1]]:{{.*}} [stream-acquire-before-fallible-query]
    return false;
  if (cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 1))
    return false;
  *out = shape;
  return true;
}

bool descriptor_is_destroyed(cudnnTensorDescriptor_t *out) {
  cudnnTensorDescriptor_t shape;
  if (cudnnCreateTensorDescriptor(&shape))
    return false;
  if (cudnnSetTensor4dDescriptor(shape, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 1)) {
    cudnnDestroyTensorDescriptor(shape);
    return false;
  }
  *out = shape;
  return true;
}
