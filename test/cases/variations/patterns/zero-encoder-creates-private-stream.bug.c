#include <cuda.h>

struct enc_config {
  void *cuda_stream;
  int bitrate;
};

struct encoder {
  CUstream stream;
  int owns_stream, bitrate;
};

CUresult encoder_init(struct encoder *enc, const struct enc_config *cfg) {
  enc->bitrate = cfg->bitrate;
  enc->stream = (CUstream)cfg->cuda_stream;
  enc->owns_stream = !enc->stream;  // EXPECT: stream-zero-as-absent
  if (enc->owns_stream) return cuStreamCreate(&enc->stream, CU_STREAM_NON_BLOCKING);  // EXPECT: stream-zero-as-absent
  return CUDA_SUCCESS;
}

CUresult encoder_push(struct encoder *enc, CUdeviceptr surface, CUdeviceptr frame, size_t bytes) {
  return cuMemcpyDtoDAsync(surface, frame, bytes, enc->stream);
}

void encoder_close(struct encoder *enc) {
  if (enc->owns_stream) cuStreamDestroy(enc->stream);
}
