#include <cuda_runtime.h>
#include <stdexcept>

#define REQUIRE(cond, text) \
  if (!(cond)) throw std::invalid_argument(text)

class Mat {
 public:
  void copyTo(Mat &dst) const;
  void copyTo(Mat &dst, cudaStream_t stream) const;

 private:
  unsigned char *data_ = nullptr;
  size_t step_ = 0, cols_ = 0, rows_ = 0;
};

void Mat::copyTo(Mat &dst) const {
  REQUIRE(dst.rows_ == rows_ && dst.cols_ == cols_, "size mismatch");
  if (data_ == dst.data_) return;
  cudaMemcpy2D(dst.data_, dst.step_, data_, step_, cols_, rows_, cudaMemcpyDeviceToDevice);
}

void Mat::copyTo(Mat &dst, cudaStream_t stream) const {
  REQUIRE(dst.rows_ == rows_ && dst.cols_ == cols_, "size mismatch");
  REQUIRE(data_ != dst.data_, "in-place copy");  // EXPECT: stream-self-copy-abort
  cudaMemcpy2DAsync(dst.data_, dst.step_, data_, step_, cols_, rows_, cudaMemcpyDeviceToDevice, stream);
}
