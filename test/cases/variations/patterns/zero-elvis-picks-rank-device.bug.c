#include <cuda_runtime.h>

int local_rank(void);

struct comm_attr {
  int device;
  int channels;
};

struct comm {
  int device, channels;
};

static int pick_device(const struct comm_attr *attr, int visible) {
  return attr->device ?: local_rank() % visible;  // EXPECT: stream-zero-as-absent
}

int comm_setup(struct comm *c, const struct comm_attr *attr) {
  int visible = 0;
  if (cudaGetDeviceCount(&visible) != cudaSuccess || visible == 0) return -1;
  c->channels = attr->channels ? attr->channels : 4;
  c->device = pick_device(attr, visible);
  return cudaSetDevice(c->device) == cudaSuccess ? 0 : -1;
}
