#include <cufft.h>
#include <map>

#define FFT(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) return false; \
  } while (0)

class PlanCache {
 public:
  ~PlanCache() {
    for (auto &entry : plans_) cufftDestroy(entry.second);
  }
  bool prepare(int length, size_t *work_bytes);

 private:
  std::map<int, cufftHandle> plans_;
};

bool PlanCache::prepare(int length, size_t *work_bytes) {
  if (plans_.count(length)) return cufftGetSize(plans_[length], work_bytes) == CUFFT_SUCCESS;
  cufftHandle plan;
  FFT(cufftCreate(&plan));  // EXPECT: stream-acquire-before-fallible-query
  FFT(cufftSetAutoAllocation(plan, 0));  // EXPECT: stream-acquire-before-fallible-query
  FFT(cufftMakePlan1d(plan, length, CUFFT_C2C, 1, work_bytes));  // EXPECT: stream-acquire-before-fallible-query
  plans_[length] = plan;
  return true;
}
