# What Python's libraries share. `?` is a value of unknown class, which is recognised by what is done
# with it. A name that starts with `*` also serves a wrapper, as in `get_accelerator().Stream()`.
version: 1
names:
  # Identifiers that make a function worth running: whole ones after `=`, and otherwise their endings.
  python-stream: [stream, streams]
  python-block: [=graph]
  python-order: [=begin_capture, =non_blocking, =async_op, =isend, =irecv, =wait_event, =record_event,
                 =CUDAGraph, =capture_begin, =blocking, =get_stream_from_external,
                 =batch_isend_irecv, =stream_handle, =stream_ptr, =graph_pool_handle]
  python-version: [=__version__, =get_device_capability, =compute_capability, =runtimeGetVersion,
                   =driverGetVersion, =major, =Version]
  # An imported function is read if it has one of those or of these.
  python-wait: [synchronize]
  # A file that names none of these is not parsed, and their own sources are not taken for a project's.
  python-library: [=torch, =cupy, =cupyx, =rmm, =numba, =triton, =numpy, =cuda]
  # Methods that a library calls.
  python-hook: [=forward]
  # What gives a device's number, and what takes a device.
  python-ordinal: [=LOCAL_RANK, =current_device, =device_id, =gpu_id, =device_index, =device_idx, =gpu_index,
                   =ordinal]
  python-placement: [=to, =cuda, =device, =set_device, =Device, =setDevice, =select_device]
  # A file is also parsed if it tests one of these for truth, and has one of those.
  python-tested: [gpu, local_rank, =index]
  # The stream whose handle is 0.
  python-zero: [=default_stream, =null, =legacy, =LEGACY_DEFAULT_STREAM]

  # An unknown value that is called computes on the current stream,
  network: [model*, module*, net, network, layer*, block, blocks, criterion, loss, encoder, decoder, backbone,
            head, mlp, ffn, expert*, proj, attn, attention, norm, linear, conv, embed*, fc, gate]
  # and an unseen callee that is named so keeps nothing.
  python-logger: [debug, info, warn*, error, log, nvtx]
  # An unknown context manager may make another stream the current one,
  stream-block: [stream*, ctx, context]
  # may be a stream,
  stream-itself: [stream]
  # or may wait at its end.
  waiting-block: [time*, timing, profil*, bench*, measure*, sync*, coalesc*]
  # In this one, a failure is what is tested.
  failing-block: [raises, assertraises*]
  # An unknown condition may say whether a capture is running.
  capture-mode: [eager, graph*, cudagraph*, captur*, warmup, warm]
  # A group that is named so may block the host.
  host-group: [gloo, cpu]
  # A stream from outside may be the current one.
  main-stream: [main, default, current, cur, curr, compute, computation, forward, caller, orig*, prev*]
  # An unknown array may be the host's.
  host-memory: [cpu, host, np, numpy, pinned]
  # An unknown argument of `to` is no device.
  element-type: [dtype*, type, precision, format]
definitions:
  current: state(stream)
functions:
  # Streams and events
  - name: "*.Stream"
    signature: "*rest"
    effects: {create: {out: result, as: stream, non-blocking: true}}
  - name: "*.Event"
    signature: "*rest"
    returns: <event>
    effects: {create: {out: result, as: event}}
  - name: [threading.Event, asyncio.Event, multiprocessing.Event, torch.multiprocessing.Event]
    signature: ""
    effects: unseen
  - name: "*.current_stream"
    signature: "device"
    effects: {set: {target: result, value: current}}
  - name: "*.default_stream"
    signature: "device, stream: stream = 0"
    effects: {set: {target: result, value: stream}}
  - name: [torch.cuda.StreamContext, "*.stream"]
    signature: "stream: stream = current"
    returns: <stream-block>
    effects: [create: {out: result, as: block}, set: {target: "result[0]", value: stream}]
  - name: <stream-block>.__enter__
    signature: self
    effects: {set: {target: current, value: "self[0]"}}
  - name: [<stream-block>.__exit__, <stream>.__exit__]
    signature: "*rest"
    effects: {set: {target: current, value: unknown()}}
  - name: <stream>.__enter__
    signature: "self: stream"
    effects: [set: {target: current, value: self}, set: {target: result, value: self}]
  - name: ["*.Stream.<annotation>", "*.ExternalStream.<annotation>"]
    signature: ""
    returns: <stream>
    effects: []
  - name: [torch.cuda.Event.<annotation>, cupy.cuda.Event.<annotation>]
    signature: ""
    returns: <event>
    effects: []
  - name: wait_stream
    class: [<stream>, "?"]
    signature: "self: stream, stream: stream"
    effects: {wait: {stream: self, for-stream: stream}}
  - name: wait_event
    class: [<stream>, "?"]
    signature: "self: stream, event: event = unknown()"
    effects: {wait: {stream: self, event: event}}
  - name: [<stream>.record_event, "?.record_event", <stream>.record]
    signature: "self: stream, event: event, *rest"
    returns: <event>
    effects:
      - create: {when: certainly(!event), out: result, as: event}
      - set: {when: "!certainly(!event)", target: result, value: event}
      - record: {event: result, stream: self}
  # In cuda.core it takes a stream or an event.
  - name: <stream>.wait
    signature: "self: stream, event: event"
    effects: {wait: {stream: self, event: event}}
  - name: [synchronize, sync]
    class: <stream>
    signature: "self: stream"
    effects: {host-wait: {stream: self}}
  - name: [query, done.<get>]
    class: <stream>
    signature: "self: stream"
    effects: {query: {stream: self}}
  - name: [<event>.record, "?.record"]
    signature: "self: event, stream: stream = current"
    effects: {record: {event: self, stream: stream}}
  - name: <event>.wait
    signature: "self: event, stream: stream = current"
    effects: {wait: {stream: stream, event: self}}
  - name: [synchronize, sync]
    class: <event>
    signature: "self: event"
    effects: {host-wait: {event: self}}
  - name: [<event>.query, <event>.done.<get>, <event>.is_done.<get>, "?.query"]
    signature: "self: event"
    effects: {query: {event: self}}
  - name: <event>.elapsed_time
    signature: "*rest"
    returns: number
    effects: []
  - name: [<stream>.cuda_stream.<get>, <stream>.ptr.<get>, <stream>.handle.<get>, "?.cuda_stream.<get>",
           "?.ptr.<get>", "?.data_ptr", torch.Tensor.data_ptr, torch.UntypedStorage.data_ptr,
           cupy.ndarray.ptr.<get>, rmm.DeviceBuffer.ptr.<get>]
    signature: self
    returns: integer
    effects: {array-view: {from: self, out: result}}
  - name: contextlib.ExitStack
    signature: ""
    returns: contextlib.ExitStack
    effects: []
  - name: contextlib.ExitStack.__enter__
    signature: self
    effects: {set: {target: result, value: self}}
  - name: contextlib.ExitStack.enter_context
    signature: "self, cm"
    effects: {delegate: {handle: cm, as: __enter__}}
  - name: contextlib.nullcontext
    signature: "*rest"
    returns: <plain-block>
    effects: []
  - name: <plain-block>.__enter__
    signature: ""
    effects: []

  # Arrays
  - name: "?.<array>"
    signature: ""
    returns: torch.Tensor
    effects: []
  - name: "?.<select>"
    signature: "self: array, mask: array"
    effects: {array-operation: {stream: current, reads: [self, mask], out: result, blocking: true}}
  - name: "?.<gather>"
    signature: "self: array, by_list"
    effects: {array-operation: {stream: current, out: result, from: self, blocking: by_list}}
  - name: "?.<network>"
    signature: "self, *rest"
    effects: {array-operation: {stream: current, reads: rest, out: result}}
  # Triton's kernels, and Numba's
  - name: "?.<launch>"
    signature: "self, *rest"
    effects: {array-launch: {function: self, stream: current, reads: rest}}
  - name: "?.<launch-on>"
    signature: "self, stream: blocking-stream, *rest"
    effects: {array-launch: {function: self, stream: stream, reads: rest}}

  # Python and NumPy
  - name: [builtins.object.__init__, typing.NamedTuple.__init__,
           typing.Generic.__init__, typing.Protocol.__init__, abc.ABC.__init__]
    signature: ""
    effects: []
  - name: builtins.int
    signature: "value, base"
    returns: integer
    effects: {array-operation: {stream: current, reads: value, blocking: true}}
  - name: [float, str, repr, format, print, sum, any, all, min, max, round]
    class: builtins
    signature: "*rest"
    returns: number
    effects: {array-operation: {stream: current, reads: rest, blocking: true}}
  - name: [builtins.id, builtins.type, builtins.hash, builtins.callable, builtins.issubclass, builtins.divmod,
           builtins.hasattr, math.*, time.*, os.path.*, numpy.dtype, numpy.prod, numpy.int32, numpy.int64,
           numpy.uint32, numpy.uint64, numpy.float32, numpy.float64]
    signature: "*rest"
    returns: number
    effects: {host-access: {reads: rest}}
  - name: [packaging.version.parse, packaging.version.Version, "*.LooseVersion", "*.parse_version",
           torch.torch_version.TorchVersion]
    signature: text
    effects: {parse-number: {out: result}}
  - name: [importlib.metadata.version, importlib_metadata.version]
    signature: name
    effects: {version-text: {as: version}}
  - name: [asarray, from_dlpack, frombuffer, ascontiguousarray, reshape, ravel]
    class: numpy
    signature: "a, *rest"
    effects: {array-view: {from: a, out: result}}
  - name: numpy.copyto
    signature: "dst, src, *rest"
    effects: {host-access: {reads: src, writes: dst}}
  - name: [numpy.*, numpy.testing.*, numpy.linalg.*, numpy.random.*]
    signature: "*rest, out"
    returns: numpy.ndarray
    effects: [host-access: {reads: rest, writes: out}, array-allocation: {out: result, placement: 2}]
  - name: [view, reshape, ravel, squeeze, transpose, T.<get>, data.<get>]
    class: numpy.ndarray
    signature: "self, *rest"
    effects: {array-view: {from: self, out: result}}
  - name: [fill, sort, <fill>, <assign>, <set-element>]
    class: numpy.ndarray
    signature: "self, *rest"
    effects: {host-access: {reads: rest, writes: self}}
  - name: numpy.ndarray.<update>
    signature: "left, right"
    effects: {host-access: {reads: right, writes: left}}
  - name: [item, tolist, __bool__]
    class: numpy.ndarray
    signature: "self, *rest"
    returns: number
    effects: {host-access: {reads: self}}
  - name: [numpy.ndarray.<operator>, numpy.ndarray.*]
    signature: "self, *rest"
    returns: numpy.ndarray
    effects: [host-access: {reads: [self, rest]}, array-allocation: {out: result, placement: 2}]
