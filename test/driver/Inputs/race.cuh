// A race and its repair as one-line macros, so that a test can put either on any line.
#pragma once

struct Streams {
  cudaStream_t a, b;
  Streams() {
    cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&b, cudaStreamNonBlocking);
  }
};

#define WRITE(stream) cudaMemsetAsync(buffer, 0, 64, stream)
#define RACE Streams s; WRITE(s.a); WRITE(s.b)
#define ORDERED Streams s; WRITE(s.a); cudaStreamSynchronize(s.a); WRITE(s.b)
