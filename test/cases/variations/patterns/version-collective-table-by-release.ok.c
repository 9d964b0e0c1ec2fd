#include <nccl.h>
#include <stdio.h>

struct comm_ops {
  int (*split)(ncclComm_t parent, int color, ncclComm_t *child);
};

int split_native(ncclComm_t parent, int color, ncclComm_t *child);
int split_by_reinit(ncclComm_t parent, int color, ncclComm_t *child);

static int between(int v, int low, int high) {
  return low <= v && v < high;
}

int comm_ops_init(struct comm_ops *ops) {
  int code;
  if (ncclGetVersion(&code) != ncclSuccess) return -1;
  if (code >= NCCL_VERSION(2, 24, 0)) {
    fprintf(stderr, "NCCL %d is newer than this build supports\n", code);
    return -1;
  }
  ops->split = split_by_reinit;
  if (between(code, NCCL_VERSION(2, 18, 0), NCCL_VERSION(2, 24, 0))) ops->split = split_native;
  return 0;
}
