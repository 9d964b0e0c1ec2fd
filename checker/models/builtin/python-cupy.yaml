# CuPy, RMM, cuda.core, Numba and the raw bindings in Python. CuPy has a current stream of its own.
version: 1
definitions:
  current: state(cupy_stream)
  # RMM may allocate in stream order, and then the block is not there before its stream gets to it.
  is_ordered: certainly(state(cupy_allocator) == 1)
functions:
  - name: [cupy.<array>, cupy.ndarray.<annotation>]
    signature: ""
    returns: cupy.ndarray
    effects: []

  # CuPy's streams and devices
  - name: [cupy.cuda.Stream, cupy.cuda.stream.Stream]
    signature: "null: flag, non_blocking: flag, ptds: flag, *rest, zero: stream = 0"
    returns: [cupy.cuda.Stream, <stream>]
    effects:
      - create: {when: "!null", out: result, as: stream, non-blocking: non_blocking}
      - set: {when: "null", target: result, value: zero}
  - name: [cupy.cuda.Stream.null.<get>, cupy.cuda.stream.Stream.null.<get>]
    signature: "stream: stream = 0"
    returns: [cupy.cuda.Stream, <stream>]
    effects: {set: {target: result, value: stream}}
  - name: cupy.cuda.Stream.<annotation>
    signature: ""
    returns: [cupy.cuda.Stream, <stream>]
    effects: []
  - name: [cupy.cuda.ExternalStream, cupy.cuda.stream.ExternalStream]
    signature: "ptr: handle, *rest"
    returns: [cupy.cuda.Stream, <stream>]
    effects: {set: {target: result, value: ptr}}
  - name: cupy.cuda.Stream.from_external
    signature: "obj: blocking-stream"
    returns: [cupy.cuda.Stream, <stream>]
    effects: {set: {target: result, value: obj}}
  - name: [cupy.cuda.get_current_stream, cupy.cuda.stream.get_current_stream]
    signature: device_id
    returns: [cupy.cuda.Stream, <stream>]
    effects: {set: {target: result, value: current}}
  - name: [cupy.cuda.Stream.__enter__, cupy.cuda.Stream.use]
    signature: "self: blocking-stream"
    effects: [set: {target: current, value: self}, set: {target: result, value: self}]
  - name: cupy.cuda.Stream.__exit__
    signature: "*rest"
    effects: {set: {target: current, value: unknown()}}
  - name: cupy.cuda.Stream.begin_capture
    signature: "self: blocking-stream, mode"
    effects: {begin-capture: {stream: self, mode: 2}}
  - name: cupy.cuda.Stream.end_capture
    signature: "self: blocking-stream"
    effects: {end-capture: {stream: self}}
  - name: cupy.cuda.Stream.is_capturing
    signature: "self: blocking-stream"
    returns: number
    effects: {capture-status: {stream: self, out: result}}
  - name: cupy.cuda.Event
    signature: "*rest"
    returns: [cupy.cuda.Event, <event>]
    effects: {create: {out: result, as: event}}
  - name: cupy.cuda.Event.record
    signature: "self: event, stream: blocking-stream = current"
    effects: {record: {event: self, stream: stream}}
  - name: [cupy.cuda.Device, cupy.cuda.runtime.setDevice, numba.cuda.select_device]
    signature: "device: device"
    returns: cupy.cuda.Device
    effects: []
  - name: [cupy.cuda.Device.synchronize, cupy.cuda.runtime.deviceSynchronize, numba.cuda.synchronize,
           cuda.core.Device.sync, "*.cudaDeviceSynchronize", "*.cuCtxSynchronize"]
    signature: ""
    effects: host-wait
  - name: [cupy.cuda.Device.id.<get>, cupy.cuda.runtime.getDevice, cuda.core.Device.device_id.<get>]
    signature: self
    returns: integer
    effects: []
  - name: [cupy.cuda.runtime.runtimeGetVersion, cupy.cuda.runtime.driverGetVersion]
    signature: ""
    effects: {version: {out: result, as: CUDA version, major: 1000, minor: 10}}
  - name: cupy.cuda.Device.compute_capability.<get>
    signature: ""
    effects: {version: {out: result, as: compute capability, major: 10, minor: 1}}
  - name: cuda.core.Device.compute_capability.<get>
    signature: ""
    effects: {version: {out: result, as: compute capability}}

  # CuPy's memory
  - name: cupy.cuda.set_allocator
    signature: allocator
    effects: {set: {target: state(cupy_allocator), value: 1}}
  - name: [cupy.empty, cupy.empty_like, cupy.cuda.alloc]
    signature: "*rest"
    returns: cupy.ndarray
    effects: {array-allocation: {stream: current, out: result, placement: 1, always: is_ordered}}
  - name: cupy.ndarray
    signature: "shape, dtype, memptr, *rest"
    returns: cupy.ndarray
    effects:
      - array-allocation: {when: certainly(!memptr), stream: current, out: result, placement: 1, always: is_ordered}
      - array-view: {when: "!certainly(!memptr)", from: memptr, out: result}
  - name: [cupyx.empty_pinned, cupyx.zeros_pinned, cupyx.empty_like_pinned, cupyx.zeros_like_pinned,
           cupy.cuda.alloc_pinned_memory, numba.cuda.pinned_array, numba.cuda.pinned_array_like]
    signature: "*rest"
    returns: numpy.ndarray
    effects: {array-allocation: {out: result, pinned: true}}
  - name: [zeros, ones, full, zeros_like, ones_like, full_like, arange, linspace, eye, random.*]
    class: cupy
    signature: "*rest"
    returns: cupy.ndarray
    effects: {array-operation: {stream: current, out: result, placement: 1}}
  - name: [cupy.asarray, cupy.asanyarray, cupy.ascontiguousarray]
    signature: "a, *rest, blocking: flag"
    returns: cupy.ndarray
    effects: {array-copy: {stream: current, from: a, out: result, placement: 1, blocking: blocking}}
  - name: cupy.from_dlpack
    signature: array
    returns: cupy.ndarray
    effects: [wait: {stream: current, for-stream: state(stream)}, array-view: {from: array, out: result}]
  - name: [cupy.ndarray.get, cupy.asnumpy]
    signature: "self: array, stream: blocking-stream = current, order, out, blocking: flag = 1"
    returns: numpy.ndarray
    effects: {array-copy: {stream: stream, from: self, to: out, out: result, placement: 2, blocking: blocking}}
  - name: cupy.ndarray.set
    signature: "self: array, arr, stream: blocking-stream = current"
    effects: {array-copy: {stream: stream, from: arr, to: self}}
  - name: [view, reshape, ravel, squeeze, transpose, swapaxes, T.<get>, data.<get>, mem.<get>]
    class: [cupy.ndarray, cupy]
    signature: "self, *rest"
    effects: {array-view: {from: self, out: result}}
  - name: [split, array_split]
    class: cupy
    signature: "self: array, *rest"
    returns: parts
    effects: {array-view: {from: self, out: result}}
  - name: [cupy.ndarray.size.<get>, cupy.int32, cupy.int64, cupy.uint32, cupy.uint64, cupy.float32, cupy.float64,
           cupy.dtype]
    signature: "self, *rest"
    returns: number
    effects: []

  # CuPy's work
  - name: cupy.RawKernel
    signature: "code, name, *rest"
    returns: cupy.RawKernel
    effects: {kernel-source: {out: result, data: code, function: name}}
  - name: cupy.RawModule
    signature: "code, *rest"
    returns: <program>
    effects: [create: {out: result, as: program}, set: {target: "result[0]", value: code}]
  - name: [get_function, get_kernel]
    class: <program>
    signature: "self, name"
    returns: cupy.RawKernel
    effects: {kernel-source: {out: result, data: "self[0]", function: name}}
  - name: cupy.RawKernel.__call__
    signature: "self, grid, block, args, shared_mem, stream: blocking-stream = current"
    effects: {array-launch: {function: self, stream: stream, argument-array: args}}
  - name: [item, tolist, __bool__]
    class: cupy.ndarray
    signature: "self: array"
    returns: number
    effects: {array-operation: {stream: current, reads: self, blocking: true}}
  - name: [cupy.nonzero, cupy.ndarray.nonzero, cupy.unique, cupy.argwhere, cupy.bincount, cupy.testing.*]
    signature: "*rest"
    returns: cupy.ndarray
    effects: {array-operation: {stream: current, reads: rest, out: result, blocking: true}}
  - name: [cupy.copyto, cupy.ndarray.fill, cupy.ndarray.sort, cupy.ndarray.<update>, cupy.ndarray.<fill>,
           cupy.ndarray.<assign>, cupy.ndarray.<set-element>]
    signature: "self: array, *rest"
    effects: {array-operation: {stream: current, reads: rest, writes: self, out: result}}
  - name: cupy.ndarray.<operator>
    signature: "left, right"
    effects: {array-operation: {stream: current, reads: [left, right], out: result}}
  # An output that is given counts as read.
  - name: [cupy.ElementwiseKernel, cupy.ReductionKernel]
    signature: "*rest"
    returns: cupy.ElementwiseKernel
    effects: []
  - name: cupy.ElementwiseKernel.__call__
    signature: "self, *rest, stream: blocking-stream = current"
    returns: cupy.ndarray
    effects: {array-operation: {stream: stream, reads: rest, out: result, placement: 1}}
  - name: [copy_from_device_async, copy_from_async]
    class: cupy.ndarray
    signature: "self, src, size, stream: blocking-stream = current"
    effects: {array-operation: {stream: stream, reads: src, writes: self}}
  - name: cupy.ndarray.memset_async
    signature: "self, value, size, stream: blocking-stream = current"
    effects: {array-operation: {stream: stream, writes: self}}
  - name: [cupy.fuse, cupy.get_*, cupy.ndarray.toDlpack,
           cupy.ndarray.copy_*, cupy.ndarray.memset*]
    signature: "self, *rest"
    effects: unseen
  - name: [cupy.ndarray.sum, cupy.ndarray.mean, cupy.ndarray.max, cupy.ndarray.min, cupy.ndarray.astype,
           cupy.ndarray.dot, cupy.ndarray.*, cupy.*, cupy.linalg.*, cupy.fft.*]
    signature: "self, *rest, out: array"
    returns: cupy.ndarray
    effects: {array-operation: {stream: current, reads: [self, rest], writes: out, out: result, placement: 1}}

  # RMM
  - name: [rmm.pylibrmm.stream.Stream, rmm._cuda.stream.Stream]
    signature: "obj: blocking-stream"
    effects:
      - create: {when: certainly(!obj), out: result, as: stream}
      - set: {when: "!certainly(!obj)", target: result, value: obj}
  - name: rmm.DeviceBuffer
    signature: "ptr, size, stream: blocking-stream, *rest"
    returns: rmm.DeviceBuffer
    effects: {array-allocation: {stream: stream, out: result, placement: 1, always: true}}
  - name: [rmm.DeviceBuffer.to_device, rmm.to_device]
    signature: "b, stream: blocking-stream"
    returns: rmm.DeviceBuffer
    effects: {array-operation: {stream: stream, out: result, placement: 1, blocking: certainly(!stream)}}
  - name: rmm.DeviceBuffer.copy_from_host
    signature: "self, ary, stream: blocking-stream"
    effects: {array-copy: {stream: stream, from: ary, to: self, blocking: certainly(!stream)}}
  - name: rmm.DeviceBuffer.size.<get>
    signature: self
    returns: number
    effects: []

  # Numba. A copy without a stream blocks.
  - name: numba.cuda.stream
    signature: ""
    effects: {create: {out: result, as: stream}}
  - name: numba.cuda.external_stream
    signature: "ptr: handle"
    returns: <stream>
    effects: {set: {target: result, value: ptr}}
  - name: numba.cuda.event
    signature: timing
    returns: <event>
    effects: {create: {out: result, as: event}}
  - name: [numba.cuda.device_array, numba.cuda.device_array_like]
    signature: "*rest"
    returns: numba.DeviceNDArray
    effects: {array-allocation: {stream: unknown(), out: result, placement: 1}}
  # Numba frees late, and waits for the device when it does.
  - name: numba.cuda.to_device
    signature: "obj, stream: blocking-stream, copy, to"
    returns: numba.DeviceNDArray
    effects:
      - array-copy: {stream: stream, from: obj, to: to, out: result, placement: 1, blocking: certainly(!stream)}
      - keep: {value: result}
  - name: [numba.DeviceNDArray.copy_to_host, rmm.DeviceBuffer.copy_to_host, "?.copy_to_host"]
    signature: "self: array, ary, stream: blocking-stream"
    returns: numpy.ndarray
    effects:
      array-copy: {stream: stream, from: self, to: ary, out: result, placement: 2,
                   blocking: certainly(!stream) + certainly(!ary)}
  - name: [numba.DeviceNDArray.copy_to_device, "?.copy_to_device"]
    signature: "self: array, ary, stream: blocking-stream"
    effects: {array-copy: {stream: stream, from: ary, to: self, blocking: certainly(!stream)}}

  # cuda.core
  - name: [cuda.core.Device, cuda.core.experimental.Device]
    signature: "device_id: device"
    returns: cuda.core.Device
    effects: []
  - name: cuda.core.Device.create_stream
    signature: "obj: blocking-stream, options"
    effects:
      - create: {when: certainly(!obj), out: result, as: stream, non-blocking: certainly(!options)}
      - set: {when: "!certainly(!obj)", target: result, value: obj}
  - name: cuda.core.Device.create_event
    signature: options
    returns: <event>
    effects: {create: {out: result, as: event}}
  - name: [cuda.core.Device.memory_resource.<get>, cuda.core.DeviceMemoryResource]
    signature: "*rest"
    returns: cuda.core.DeviceMemoryResource
    effects: []
  - name: [cuda.core.Device.allocate, cuda.core.DeviceMemoryResource.allocate]
    signature: "size, stream: stream"
    returns: cuda.core.Buffer
    effects: {array-allocation: {stream: stream, out: result, placement: 1, always: true}}
  - name: [cuda.core.LegacyPinnedMemoryResource, cuda.core.experimental.LegacyPinnedMemoryResource]
    signature: ""
    returns: cuda.core.LegacyPinnedMemoryResource
    effects: []
  - name: cuda.core.LegacyPinnedMemoryResource.allocate
    signature: "*rest"
    returns: cuda.core.Buffer
    effects: {array-allocation: {out: result, pinned: true}}
  - name: cuda.core.Buffer.copy_to
    signature: "self, dst, stream: stream"
    returns: cuda.core.Buffer
    effects: {array-copy: {stream: stream, from: self, to: dst, out: result}}
  - name: cuda.core.Buffer.copy_from
    signature: "self, src, stream: stream"
    effects: {array-copy: {stream: stream, from: src, to: self}}
  - name: cuda.core.Buffer.fill
    signature: "self, value, stream: stream"
    effects: {array-operation: {stream: stream, writes: self}}
  - name: cuda.core.Buffer.handle.<get>
    signature: self
    returns: integer
    effects: {array-view: {from: self, out: result}}
  - name: cuda.core.Buffer.close
    signature: "self, stream: stream"
    effects: {array-free: {pointer: self, stream: stream, always: true}}
  - name: [cuda.core.Program, cuda.core.experimental.Program]
    signature: "code, *rest"
    returns: <program>
    effects: [create: {out: result, as: program}, set: {target: "result[0]", value: code}]
  - name: <program>.compile
    signature: "self, *rest"
    effects: {set: {target: result, value: self}}
  - name: [cuda.core.launch, cuda.core.experimental.launch]
    signature: "stream: stream, config, kernel, *rest"
    effects: {array-launch: {function: kernel, stream: stream, reads: rest}}

  # CUDA's own calls, through cuda.bindings, CuPy or Cython
  - name: ["*.cudaMemcpyAsync", cupy.cuda.runtime.memcpyAsync]
    signature: "dst, src, count, kind, stream: handle"
    returns: status
    effects: {array-operation: {stream: stream, reads: src, writes: dst}}
  - name: ["*.cudaMemsetAsync", cupy.cuda.runtime.memsetAsync]
    signature: "dst, value, count, stream: handle"
    returns: status
    effects: {array-operation: {stream: stream, writes: dst}}
  - name: ["*.cudaStreamSynchronize", "*.cuStreamSynchronize", cupy.cuda.runtime.streamSynchronize]
    signature: "stream: blocking-stream"
    returns: status
    effects: {host-wait: {stream: stream}}
