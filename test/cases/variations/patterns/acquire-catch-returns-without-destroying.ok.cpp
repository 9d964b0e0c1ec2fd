#include <curand.h>
#include <stdexcept>

#define GEN(expr) \
  do { \
    const int e_ = (int)(expr); \
    if (e_ != 0) throw std::runtime_error(#expr); \
  } while (0)

void log_failure(const char *what);

static void draw(curandGenerator_t gen, float *out, size_t n, unsigned long long seed) {
  GEN(curandSetPseudoRandomGeneratorSeed(gen, seed));
  GEN(curandGenerateNormal(gen, out, n, 0.f, 0.02f));
}

extern "C" int init_weights(float *out, size_t n, unsigned long long seed) {
  curandGenerator_t gen = nullptr;
  try {
    GEN(curandCreateGenerator(&gen, CURAND_RNG_PSEUDO_DEFAULT));
    draw(gen, out, n, seed);
  } catch (const std::runtime_error &e) {
    log_failure(e.what());
    if (gen) curandDestroyGenerator(gen);
    return -1;
  }
  curandDestroyGenerator(gen);
  return 0;
}
