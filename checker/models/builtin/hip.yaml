# HIP follows CUDA's models under its own names. Listed here is what differs, and what acquires a
# resource, so that a finding names HIP's call to release it.
version: 1
types:
  stream: ihipStream_t
renames:
  hip: [cuda, cu]
functions:
  - name: hipStreamCreate
    effects: {create: {out: "*arg0", as: stream, release: hipStreamDestroy}}
  - name: [hipStreamCreateWithFlags, hipStreamCreateWithPriority]
    effects: {create: {out: "*arg0", as: stream, non-blocking: arg1 & 1, release: hipStreamDestroy}}
  - name: [hipEventCreate, hipEventCreateWithFlags, hipIpcOpenEventHandle]
    effects: {create: {out: "*arg0", as: event, release: hipEventDestroy}}
  - name: [hipGraphCreate, hipGraphClone]
    effects: {create: {out: "*arg0", as: graph, release: hipGraphDestroy}}
  - name: [hipModuleLoad, hipModuleLoadData, hipModuleLoadDataEx]
    effects: {create: {out: "*arg0", as: module, release: hipModuleUnload}}
  - name: hipMemPoolCreate
    effects: {create: {out: "*arg0", as: memory pool, release: hipMemPoolDestroy}}
  - name: [hipGraphInstantiate, hipGraphInstantiateWithFlags]
    effects:
      - create: {out: "*arg0", as: executable graph, release: hipGraphExecDestroy}
      - set: {target: "state(graph, *arg0)", value: arg1}
  - name: hipStreamEndCapture
    effects: {end-capture: {stream: arg0, out: "*arg1", release: hipGraphDestroy}}
  # It may wait for the stream's work.
  - name: hipStreamDestroy
    effects: [host-wait: {stream: arg0, always: true}, release: {handle: arg0}]

  - name: [hipMalloc, hipExtMallocWithFlags]
    effects:
      - unsafe-in-capture
      - allocate: {out: "*arg0", bytes: arg1, memory: device, release: hipFree}
  - name: hipMallocManaged
    effects:
      - unsafe-in-capture
      - allocate: {out: "*arg0", bytes: arg1, memory: managed, release: hipFree}
  - name: [hipHostMalloc, hipHostAlloc, hipMallocHost, hipMemAllocHost]
    effects:
      - unsafe-in-capture
      - allocate: {out: "*arg0", bytes: arg1, memory: pinned, release: hipHostFree}
  - name: [hipMallocAsync, hipMallocFromPoolAsync]
    effects:
      allocate: {out: "*arg0", bytes: arg1, memory: pool, stream: any_stream(), release: hipFreeAsync}
  - name: hipHostRegister
    effects: [unsafe-in-capture, pin: {pointer: arg0, release: hipHostUnregister}]
  # Both promise to wait for the device; before HIP 7.0, for pool memory too.
  - name: hipFree
    effects: [unsafe-in-capture, host-wait: {always: true}, free: {pointer: arg0}]
  - name: [hipHostFree, hipFreeHost]
    effects: [unsafe-in-capture, host-wait: {always: true}, free-host: {pointer: arg0, blocking: true}]

  # A copy with unpinned host memory is promised to be synchronous. Directions 1 and 2 have a host end.
  - name: hipMemcpyAsync
    effects:
      - copy: {to: arg0, from: arg1, bytes: arg2, direction: arg3, stream: arg4}
      - host-wait:
          when: certainly(arg3 == 1) && !pinned(arg1) || certainly(arg3 == 2) && !pinned(arg0)
          stream: arg4
          always: true
  - name: hipMemcpy
    effects:
      - copy: {to: arg0, from: arg1, bytes: arg2, direction: arg3, blocking: true}
      - host-wait: {when: "!certainly(arg3 == 3)", stream: 0, always: true}
  - name: hipMemcpyWithStream
    effects:
      - copy: {to: arg0, from: arg1, bytes: arg2, direction: arg3, stream: arg4}
      - host-wait: {stream: arg4}
  - name: hipModuleLaunchKernel
    effects: {launch: {function: arg0, stream: arg8, argument-array: arg9}}
  - name: hipStreamGetFlags
    effects: {read-flags: {stream: arg0, out: "*arg1"}}
  - name: [hipGetErrorName, hipGetErrorString, hipGetDevice*, hipDeviceGet*,
           hipStreamGetPriority, hipMemGetInfo, hip*GetVersion, hipOccupancy*, hipFunc*]
    header: hip_runtime_api.h
    effects: []
