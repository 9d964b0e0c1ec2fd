#include <cuda.h>
#include <string.h>

#define DRV(expr) \
  do { \
    const CUresult e_ = (expr); \
    if (e_ != CUDA_SUCCESS) return e_; \
  } while (0)

struct tile_args { CUdeviceptr image; int x, y; };

static CUresult launch_tile(CUfunction fn, struct tile_args *args, CUstream s) {
  void *params[] = {args};
  return cuLaunchKernel(fn, 8, 8, 1, 16, 16, 1, 0, s, params, NULL);
}

CUresult render(CUfunction fn, CUdeviceptr image, int across, int down, CUstream s) {
  struct tile_args args;
  args.image = image;
  for (args.y = 0; args.y < down; args.y++)
    for (args.x = 0; args.x < across; args.x++) DRV(launch_tile(fn, &args, s));
  memset(&args, 0, sizeof args);
  return CUDA_SUCCESS;
}
