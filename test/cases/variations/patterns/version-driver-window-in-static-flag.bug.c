#include <cuda.h>

void *alloc_virtual(size_t bytes);
void *alloc_plain(size_t bytes);

#define MAJOR(v) ((v) / 1000)

static int use_virtual;
static int probed;

static void probe(void) {
  int v = 0;
  probed = 1;
  if (cuDriverGetVersion(&v) != CUDA_SUCCESS) return;
  use_virtual = MAJOR(v) >= 11 && MAJOR(v) <= 12;  // EXPECT: stream-version-cap-fallback
}

void *transport_alloc(size_t bytes) {
  if (!probed) probe();
  return use_virtual ? alloc_virtual(bytes) : alloc_plain(bytes);
}
