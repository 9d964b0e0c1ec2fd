# NCCL's public API, which RCCL shares. A count is of elements, so it is a lower bound on the bytes.
version: 1
functions:
  - name: [ncclAllReduce, ncclReduce, ncclBroadcast, ncclReduceScatter, ncclAllGather, ncclAlltoAll,
           ncclGather, ncclScatter]
    only-if-unseen: true
    effects:
      enqueue: {stream: any_stream(), reads: "span(arg0, arg2)", writes: "span(arg1, arg2)", grouped: true}
  - name: ncclSend
    only-if-unseen: true
    effects: {enqueue: {stream: any_stream(), reads: "span(arg0, arg1)", grouped: true}}
  - name: [ncclRecv, ncclBcast]
    only-if-unseen: true
    effects: {enqueue: {stream: any_stream(), writes: "span(arg0, arg1)", grouped: true}}
  - {name: ncclGroupStart, only-if-unseen: true, effects: group-start}
  - {name: ncclGroupEnd, only-if-unseen: true, effects: group-end}

  - name: [ncclCommInitRank, ncclCommInitRankConfig, ncclCommInitRankScalable]
    only-if-unseen: true
    effects: {create: {out: "*arg0", as: communicator, release: ncclCommDestroy}}
  - name: [ncclCommSplit, ncclCommShrink]
    only-if-unseen: true
    effects: {create: {out: "*arg3", as: communicator, release: ncclCommDestroy}}
  - name: ncclCommFinalize
    only-if-unseen: true
    effects: {host-wait: {always: true}}
  - name: [ncclCommDestroy, ncclCommAbort]
    only-if-unseen: true
    effects: [host-wait: {always: true}, release: {handle: arg0}]
  - name: ncclMemAlloc
    only-if-unseen: true
    effects: {allocate: {out: "*arg0", bytes: arg1, memory: device, release: ncclMemFree}}
  - name: ncclMemFree
    only-if-unseen: true
    effects: {free: {pointer: arg0}}
  - name: nccl*
    header: [nccl.h, rccl.h]
    only-if-unseen: true
    effects: []
