# NCCL's public API, which RCCL shares. A count is of elements, so it is a lower bound on the bytes.
version: 1
only-if-unseen: true
functions:
  - name: [ncclAllReduce, ncclReduce, ncclBroadcast, ncclReduceScatter, ncclAllGather, ncclAlltoAll,
           ncclGather, ncclScatter]
    effects:
      enqueue: {stream: any_stream(), reads: "span(arg0, arg2)", writes: "span(arg1, arg2)", grouped: true}
  - name: ncclSend
    effects: {enqueue: {stream: any_stream(), reads: "span(arg0, arg1)", grouped: true}}
  - name: [ncclRecv, ncclBcast]
    effects: {enqueue: {stream: any_stream(), writes: "span(arg0, arg1)", grouped: true}}
  - {name: ncclGroupStart, effects: group-start}
  - {name: ncclGroupEnd, effects: group-end}

  - name: [ncclCommInitRank, ncclCommInitRankConfig, ncclCommInitRankScalable]
    effects: {create: {out: "*arg0", as: communicator, release: ncclCommDestroy}}
  - name: [ncclCommSplit, ncclCommShrink]
    effects: {create: {out: "*arg3", as: communicator, release: ncclCommDestroy}}
  - name: ncclCommFinalize
    effects: {host-wait: {always: true}}
  - name: [ncclCommDestroy, ncclCommAbort]
    effects: [host-wait: {always: true}, release: {handle: arg0}]
  - name: ncclMemAlloc
    effects: {allocate: {out: "*arg0", bytes: arg1, memory: device, release: ncclMemFree}}
  - name: ncclMemFree
    effects: {free: {pointer: arg0}}
  - name: nccl*
    header: [nccl.h, rccl.h]
    effects: []
