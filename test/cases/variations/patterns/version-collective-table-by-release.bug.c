#include <nccl.h>

struct comm_ops {
  int (*split)(ncclComm_t parent, int color, ncclComm_t *child);
};

int split_native(ncclComm_t parent, int color, ncclComm_t *child);
int split_by_reinit(ncclComm_t parent, int color, ncclComm_t *child);

static int between(int v, int low, int high) {
  return low <= v && v < high;  // EXPECT: stream-version-cap-fallback
}

int comm_ops_init(struct comm_ops *ops) {
  int code;
  if (ncclGetVersion(&code) != ncclSuccess) return -1;
  ops->split = split_by_reinit;
  if (between(code, NCCL_VERSION(2, 18, 0), NCCL_VERSION(2, 24, 0))) ops->split = split_native;  // EXPECT: stream-version-cap-fallback
  return 0;
}
