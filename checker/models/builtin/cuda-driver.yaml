# The CUDA driver API, where its operands differ from those of the runtime API's call.
version: 1
types:
  address: [CUdeviceptr, CUdeviceptr_v2]
renames:
  pfn_: ""
definitions:
  # Memory types: 1 the host, 3 an array, whose rows and layers are taken to lie far apart.
  start(type, host, device, array): (type == 1) * host + (type == 3) * array + (type != 1 && type != 3) * device
  stride(type, given): (type == 3) * 0x100000 + (type != 3) * given
  target_row: stride(arg0->dstMemoryType, arg0->dstPitch)
  source_row: stride(arg0->srcMemoryType, arg0->srcPitch)
  target: start(arg0->dstMemoryType, arg0->dstHost, arg0->dstDevice, arg0->dstArray) + arg0->dstXInBytes + target_row * arg0->dstY
  source: start(arg0->srcMemoryType, arg0->srcHost, arg0->srcDevice, arg0->srcArray) + arg0->srcXInBytes + source_row * arg0->srcY
  target_3d: target + target_row * stride(arg0->dstMemoryType, arg0->dstHeight) * arg0->dstZ
  source_3d: source + source_row * stride(arg0->srcMemoryType, arg0->srcHeight) * arg0->srcZ
  kind: (arg0->dstMemoryType != 1) + 2 * (arg0->srcMemoryType != 1)
functions:
  # Contexts. A retain is given back by its device, not by its context.
  - name: cuDevicePrimaryCtxRetain
    effects: {create: {out: "*arg0", as: primary context, handle: arg1, release: cuDevicePrimaryCtxRelease}}
  - name: cuCtxCreate
    effects:
      - create: {out: "*arg0", as: context, release: cuCtxDestroy}
      - set-device
      - set: {target: state(context), value: "*arg0"}
  - name: cuGreenCtxCreate
    effects: {create: {out: "*arg0", as: green context, release: cuGreenCtxDestroy}}
  - name: [cuCtxSetCurrent, cuCtxPushCurrent]
    effects: [set-device, set: {target: state(context), value: arg0}]
  - name: cuCtxPopCurrent
    effects:
      - set-device
      - set: {target: "*arg0", value: state(context)}
      - set: {target: state(context), value: unknown()}
  - name: cuCtxGetCurrent
    effects: {set: {target: "*arg0", value: state(context)}}
  - name: cuDeviceGet
    effects: {set: {target: "*arg0", value: arg1}}
  # A context takes everything that was made in it along.
  - name: [cuCtxDestroy, cuDevicePrimaryCtxReset]
    effects: [host-wait, release: {handle: unknown()}]
  - name: cuDevicePrimaryCtxRelease
    effects: [host-wait, release: {handle: arg0}]

  # Streams and events
  - name: [cuStreamCreate, cuStreamCreateWithPriority]
    effects: {create: {out: "*arg0", as: stream, non-blocking: arg1 & 1, release: cuStreamDestroy}}
  - name: cuStreamGetCtx
    effects: {set: {target: "*arg1", value: "stable(context_of, arg0)"}}
  - name: cuGreenCtxStreamCreate
    effects: {create: {out: "*arg0", as: stream, non-blocking: true, release: cuStreamDestroy}}
  - name: cuIpcOpenEventHandle
    effects:
      - create: {out: "*arg0", as: event, release: cuEventDestroy}
      - set: {target: "state(shared, *arg0)", value: 1}
  - name: cuEventCreate
    effects: {create: {out: "*arg0", as: event, release: cuEventDestroy}}
  - name: [cuStreamWaitValue32, cuStreamWaitValue64]
    effects: {wait: {stream: arg0, signal: "stable(flag, arg1, arg2)"}}
  - name: [cuStreamWriteValue32, cuStreamWriteValue64]
    effects: [enqueue: {stream: arg0, signal: true}, record: {stream: arg0, event: "stable(flag, arg1, arg2)"}]
  - name: cuStreamBatchMemOp
    effects: {wait: {stream: arg0, signal: unknown()}}
  # These order all of a context's streams, and not the host.
  - name: [cuCtxRecordEvent, cuCtxWaitEvent]
    effects: [unsafe-in-capture: {always: true}, wait: {stream: unknown()}]
  - name: [cuGreenCtxRecordEvent, cuGreenCtxWaitEvent]
    effects: {wait: {stream: unknown()}}

  # Allocation
  - name: cuMemAlloc
    effects:
      - unsafe-in-capture
      - allocate: {out: "*arg0", bytes: arg1, memory: device, release: cuMemFree}
  - name: cuMemAllocPitch
    effects:
      - unsafe-in-capture
      - allocate: {out: "*arg0", memory: device, release: cuMemFree}
  - name: cuMemAllocManaged
    effects:
      - unsafe-in-capture
      - allocate: {out: "*arg0", bytes: arg1, memory: managed, release: cuMemFree}
  - name: [cuMemAllocHost, cuMemHostAlloc]
    effects:
      - unsafe-in-capture
      - allocate: {out: "*arg0", bytes: arg1, memory: pinned, release: cuMemFreeHost}
  - name: [cuMemAllocAsync, cuMemAllocFromPoolAsync]
    effects:
      allocate: {out: "*arg0", bytes: arg1, memory: pool, stream: any_stream(), release: cuMemFreeAsync}
  - name: [cuArrayCreate, cuArray3DCreate]
    effects:
      - unsafe-in-capture
      - allocate: {out: "*arg0", memory: device, release: cuArrayDestroy}
  - name: cuMipmappedArrayCreate
    effects:
      - unsafe-in-capture
      - allocate: {out: "*arg0", memory: device, release: cuMipmappedArrayDestroy}
  - name: cuMemHostRegister
    effects: [unsafe-in-capture, pin: {pointer: arg0, release: cuMemHostUnregister}]
  - name: cuIpcOpenMemHandle
    effects: {allocate: {out: "*arg0", memory: device, release: cuIpcCloseMemHandle}}

  # Virtual memory.
  - name: cuMemAddressReserve
    effects: {create: {out: "*arg0", as: address range, release: cuMemAddressFree}}
  - name: [cuMemCreate, cuMemImportFromShareableHandle, cuMulticastCreate]
    effects: {create: {out: "*arg0", as: allocation handle, release: cuMemRelease}}
  - name: cuMemMap
    effects:
      - create: {out: "state(mapping, arg0)", as: mapping, handle: arg0, release: cuMemUnmap}
      # Whoever has the mapping's address can find the allocation again.
      - set: {target: "state(owns, state(mapping, arg0))", value: arg3}
  - name: cuMemRetainAllocationHandle
    effects: {keep: {value: "state(owns, state(mapping, arg1))"}}
  - name: cuMemUnmap
    effects: {release: {handle: "state(mapping, arg0)"}}

  # Copies
  - name: cuMemcpy
    effects: {copy: {to: arg0, from: arg1, bytes: arg2, blocking: true}}
  - name: cuMemcpyAsync
    effects: {copy: {to: arg0, from: arg1, bytes: arg2, stream: arg3}}
  - name: cuMemcpyHtoD
    effects: {copy: {to: arg0, from: arg1, bytes: arg2, direction: 1, blocking: true}}
  - name: cuMemcpyDtoH
    effects: {copy: {to: arg0, from: arg1, bytes: arg2, direction: 2, blocking: true}}
  - name: cuMemcpyDtoD
    effects: {copy: {to: arg0, from: arg1, bytes: arg2, direction: 3, blocking: true}}
  - name: cuMemcpyHtoDAsync
    effects: {copy: {to: arg0, from: arg1, bytes: arg2, direction: 1, stream: arg3}}
  - name: cuMemcpyDtoHAsync
    effects: {copy: {to: arg0, from: arg1, bytes: arg2, direction: 2, stream: arg3}}
  - name: cuMemcpyDtoDAsync
    effects: {copy: {to: arg0, from: arg1, bytes: arg2, direction: 3, stream: arg3}}
  - name: cuMemcpyAtoH
    effects: {copy: {to: arg0, from: arg1 + arg2, bytes: arg3, direction: 2, blocking: true}}
  - name: cuMemcpyAtoD
    effects: {copy: {to: arg0, from: arg1 + arg2, bytes: arg3, direction: 3, blocking: true}}
  - name: cuMemcpyHtoA
    effects: {copy: {to: arg0 + arg1, from: arg2, bytes: arg3, direction: 1, blocking: true}}
  - name: cuMemcpyDtoA
    effects: {copy: {to: arg0 + arg1, from: arg2, bytes: arg3, direction: 3, blocking: true}}
  - name: cuMemcpyAtoA
    effects: {copy: {to: arg0 + arg1, from: arg2 + arg3, bytes: arg4, direction: 3, blocking: true}}
  - name: cuMemcpyAtoHAsync
    effects: {copy: {to: arg0, from: arg1 + arg2, bytes: arg3, direction: 2, stream: arg4}}
  - name: cuMemcpyHtoAAsync
    effects: {copy: {to: arg0 + arg1, from: arg2, bytes: arg3, direction: 1, stream: arg4}}
  - name: [cuMemcpy2D, cuMemcpy2DUnaligned]
    effects: {copy: {to: target, from: source, bytes: arg0->WidthInBytes, direction: kind, blocking: true}}
  - name: cuMemcpy2DAsync
    effects: {copy: {to: target, from: source, bytes: arg0->WidthInBytes, direction: kind, stream: arg1}}
  - name: cuMemcpy3D
    effects: {copy: {to: target_3d, from: source_3d, bytes: arg0->WidthInBytes, direction: kind, blocking: true}}
  - name: cuMemcpy3DAsync
    effects: {copy: {to: target_3d, from: source_3d, bytes: arg0->WidthInBytes, direction: kind, stream: arg1}}
  - name: cuMemcpy3DPeerAsync
    effects:
      - unsafe-in-capture: {stream: arg1}
      - copy: {to: target_3d, from: source_3d, bytes: arg0->WidthInBytes, direction: kind, stream: arg1}
  - name: cuMemBatchDecompressAsync
    effects: {enqueue: {stream: arg4, reads: arg0->src, writes: arg0->dst}}
  - name: [cuMemMapArrayAsync, cuLaunchGridAsync]
    effects: {enqueue: {stream: any_stream()}}
  - name: [cuMemsetD8, cuMemsetD16, cuMemsetD32]
    effects: {fill: {to: arg0, bytes: arg2 * sizeof(arg1), blocking: true}}
  - name: [cuMemsetD8Async, cuMemsetD16Async, cuMemsetD32Async]
    effects: {fill: {to: arg0, bytes: arg2 * sizeof(arg1), stream: arg3}}
  - name: [cuMemsetD2D8, cuMemsetD2D16, cuMemsetD2D32]
    effects: {fill: {to: arg0, to-pitch: arg1, bytes: arg3 * sizeof(arg2), rows: arg4, blocking: true}}
  - name: [cuMemsetD2D8Async, cuMemsetD2D16Async, cuMemsetD2D32Async]
    effects: {fill: {to: arg0, to-pitch: arg1, bytes: arg3 * sizeof(arg2), rows: arg4, stream: arg5}}

  # Modules and launches
  - name: [cuModuleLoad, cuModuleLoadData, cuModuleLoadDataEx, cuModuleLoadFatBinary]
    effects: {create: {out: "*arg0", as: module, release: cuModuleUnload}}
  - name: [cuLibraryLoadData, cuLibraryLoadFromFile]
    effects: {create: {out: "*arg0", as: library, release: cuLibraryUnload}}
  - name: cuLinkCreate
    effects: {create: {out: "*arg3", as: linker, release: cuLinkDestroy}}
  - name: [cuLaunchKernel, cuLaunchCooperativeKernel]
    effects: {launch: {function: arg0, stream: arg8, argument-array: arg9}}
  - name: cuLaunchKernelEx
    effects: {launch: {function: arg1, stream: arg0->hStream, argument-array: arg2}}

  # Other resources
  - name: cuMemPoolCreate
    effects: [unsafe-in-capture, create: {out: "*arg0", as: memory pool, release: cuMemPoolDestroy}]
  - name: cuMemPoolImportFromShareableHandle
    effects: {create: {out: "*arg0", as: memory pool, release: cuMemPoolDestroy}}
  - name: cuTexObjectCreate
    effects:
      - unsafe-in-capture
      - create: {out: "*arg0", as: texture object, release: cuTexObjectDestroy}
  - name: cuSurfObjectCreate
    effects:
      - unsafe-in-capture
      - create: {out: "*arg0", as: surface object, release: cuSurfObjectDestroy}
  - name: cuImportExternalMemory
    effects: {create: {out: "*arg0", as: external memory, release: cuDestroyExternalMemory}}
  - name: cuImportExternalSemaphore
    effects: {create: {out: "*arg0", as: external semaphore, release: cuDestroyExternalSemaphore}}
  - name: [cuGraphicsGLRegisterBuffer, cuGraphicsGLRegisterImage, cuGraphicsEGLRegisterImage]
    effects: {create: {out: "*arg0", as: graphics resource, release: cuGraphicsUnregisterResource}}
  - name: [cuGreenCtxDestroy, cuStreamDestroy, cuEventDestroy, cuIpcCloseMemHandle, cuMemAddressFree,
           cuMemRelease, cuLinkDestroy, cuGraphDestroy, cuDestroyExternalMemory,
           cuDestroyExternalSemaphore, cuGraphicsUnregisterResource]
    effects: {release: {handle: arg0}}
  - name: [cuLibraryUnload, cuGraphExecDestroy, cuMemPoolDestroy, cuTexObjectDestroy, cuSurfObjectDestroy]
    effects: [unsafe-in-capture, release: {handle: arg0}]
  - name: cuModuleUnload
    effects: [unsafe-in-capture, host-wait: {always: true}, release: {handle: arg0}]
  - name: pfn_cu*
    effects: []
