# PyTorch in Python. Streams and events have the models in python.yaml. A placement is 0 like the
# arguments, 1 the device, 2 the host, 3 pinned or 4 unknown.
version: 1
definitions:
  current: state(stream)
functions:
  - name: [torch.<array>, torch.Tensor.<annotation>, torch.nn.Parameter.<annotation>]
    signature: ""
    returns: torch.Tensor
    effects: []

  # Streams and devices
  - name: [torch.cuda.set_stream, torch.accelerator.set_stream, torch.xpu.set_stream, torch.npu.set_stream]
    signature: "stream: stream = current"
    effects: {set: {target: current, value: stream}}
  - name: torch.cuda.get_stream_from_external
    signature: "data_ptr: handle, device"
    returns: <stream>
    effects: {set: {target: result, value: data_ptr}}
  - name: torch.cuda.ExternalStream
    signature: "stream_ptr: nonzero-handle, *rest"
    returns: <stream>
    effects: {set: {target: result, value: stream_ptr}}
  - name: [torch.cuda.synchronize, torch.accelerator.synchronize]
    signature: device
    effects: host-wait
  - name: torch.cuda.Stream
    signature: "device: device, *rest"
    effects: {create: {out: result, as: stream, non-blocking: true}}
  - name: <device>.index.<get>
    signature: self
    returns: integer
    effects: []
  - name: torch.device
    signature: "type, index: device"
    effects: {set: {target: result, value: type}}
  - name: [torch.cuda.set_device, torch.cuda.device]
    signature: "device: device"
    returns: <plain-block>
    effects: []
  - name: [torch.cuda.current_device, torch.cuda.device_count, torch.distributed.get_rank,
           torch.distributed.get_world_size]
    signature: "*rest"
    returns: integer
    effects: []
  - name: torch.cuda.is_available
    signature: ""
    effects: {set: {target: result, value: 1}}
  - name: torch.__version__.<get>
    signature: ""
    effects: {version-text: {as: PyTorch version}}
  - name: torch.version.cuda.<get>
    signature: ""
    effects: {version-text: {as: CUDA version}}
  - name: "*.__version__.<get>"
    signature: ""
    effects: {version-text: {as: version}}
  - name: torch.cuda.get_device_capability
    signature: device
    effects: {version: {out: result, as: compute capability}}
  - name: torch.cuda.get_device_properties
    signature: device
    returns: torch.cuda.DeviceProperties
    effects: []
  - name: torch.cuda.DeviceProperties.major.<get>
    signature: ""
    effects: {version: {out: result, as: compute capability, major: 1}}
  - name: torch.cuda.DeviceProperties.minor.<get>
    signature: ""
    effects: {version: {out: result, as: compute capability, minor: 1}}

  # Graphs
  - name: torch.cuda.CUDAGraph
    signature: "*rest"
    returns: torch.cuda.CUDAGraph
    effects: []
  - name: torch.cuda.graph
    signature: "cuda_graph, pool, stream: stream, *rest"
    returns: torch.cuda.graph
    effects:
      - create: {out: result, as: block}
      - set: {target: "result[0]", value: stream}
      - set: {target: "result[1]", value: cuda_graph}
      - create: {when: certainly(!stream), out: "result[0]", as: stream, non-blocking: true}
  - name: torch.cuda.graph.__enter__
    signature: self
    effects: [host-wait: {always: true}, set: {target: current, value: "self[0]"}, begin-capture: {stream: current}]
  - name: torch.cuda.graph.__exit__
    signature: self
    effects: {end-capture: {stream: current, out: "self[1][0]"}}
  - name: torch.cuda.CUDAGraph.capture_end
    signature: self
    effects: {end-capture: {stream: current, out: "self[0]"}}
  - name: torch.cuda.CUDAGraph.replay
    signature: self
    effects: {graph-launch: {stream: current, graph: "self[0]", handle: self}}
  - name: torch.cuda.CUDAGraph.capture_begin
    signature: "*rest"
    effects: {begin-capture: {stream: current}}
  - name: "*.is_current_stream_capturing"
    signature: ""
    returns: number
    effects: {capture-status: {stream: current, out: result}}

  # What describes a tensor
  - name: [size, numel, nelement, dim, ndimension, stride, element_size, storage_offset, is_contiguous,
           is_floating_point, is_complex, is_pinned, nbytes, get_device, has_names, requires_grad_, retain_grad,
           shape.<get>, ndim.<get>, nbytes.<get>, itemsize.<get>]
    class: [torch.Tensor, torch.UntypedStorage, numpy.ndarray, cupy.ndarray]
    signature: "self, *rest"
    returns: number
    effects: []
  - name: dtype.<get>
    class: [torch.Tensor, numpy.ndarray, cupy.ndarray]
    signature: self
    returns: <dtype>
    effects: []
  - name: torch.Tensor.is_cuda.<get>
    signature: "self: device"
    effects:
      - set: {when: self == 1, target: result, value: 1}
      - set: {when: self == 2, target: result, value: 0}
  - name: torch.Tensor.is_cpu.<get>
    signature: "self: device"
    effects:
      - set: {when: self == 1, target: result, value: 0}
      - set: {when: self == 2, target: result, value: 1}
  - name: <device>.type.<get>
    signature: self
    returns: device-type
    effects: []
  - name: torch.Tensor.device.<get>
    signature: self
    returns: <device>
    effects: []
  - name: [register_hook, register_post_accumulate_grad_hook, set_, resize_, resize_as_, as_strided_, wait,
           share_memory_, __dlpack__, get_*, set_*, is_*, has_*, _*]
    class: torch.Tensor
    signature: "self, *rest"
    effects: unseen

  # Views. Some make a copy if they must, but a caller cannot count on that.
  - name: [view, view_as, reshape, reshape_as, flatten, unflatten, ravel, squeeze, unsqueeze, t,
           transpose, permute, movedim, swapaxes, expand, expand_as, broadcast_to, squeeze_, unsqueeze_,
           t_, transpose_, view_as_real, view_as_complex, atleast_1d, atleast_2d, to_local]
    class: [torch.Tensor, torch]
    signature: "self: array, *rest"
    effects: {array-view: {from: self, out: result}}
  - name: [torch.Tensor.contiguous, torch.Tensor.detach, torch.Tensor.detach_, torch.detach]
    signature: "self: array, *rest"
    effects: {array-view: {from: self, dimension: 0, out: result}}
  - name: torch.Tensor.data.<get>
    signature: self
    effects: {array-view: {from: self, dimension: 0, out: result}}
  - name: [torch.Tensor.T.<get>, torch.Tensor.mT.<get>]
    signature: self
    effects: {array-view: {from: self, out: result}}
  - name: torch.from_numpy
    signature: self
    returns: torch.Tensor
    effects: {array-view: {from: self, dimension: 0, out: result}}
  # Each item of these is another part.
  - name: [chunk, split, split_with_sizes, tensor_split, unbind]
    class: [torch.Tensor, torch]
    signature: "self, *rest"
    returns: parts
    effects: {array-view: {from: self, out: result}}
  - name: narrow
    class: [torch.Tensor, torch]
    signature: "self: array, dim: number, start, length"
    effects: {array-view: {from: self, dimension: dim, value: start, count: length, out: result}}
  - name: [select, as_strided, diagonal, unfold]
    class: [torch.Tensor, torch]
    signature: "self, dim: number, index, *rest"
    effects: {array-view: {from: self, dimension: dim, value: index, count: 1, out: result}}
  - name: torch.Tensor.numpy
    signature: "self: array"
    returns: numpy.ndarray
    effects: {array-view: {from: self, dimension: 0, out: result}}

  # Memory
  - name: record_stream
    class: torch.Tensor
    signature: "self, stream: stream"
    effects: {use-on-stream: {pointer: self, stream: stream}}
  - name: [untyped_storage, storage, _typed_storage]
    class: torch.Tensor
    signature: "self: array"
    returns: torch.UntypedStorage
    effects: {array-view: {from: self, out: result}}
  - name: [resize_, _resize_]
    class: torch.UntypedStorage
    signature: "self, size: number"
    effects: [array-free: {when: certainly(!size), pointer: self}, unseen: {when: "!certainly(!size)"}]
  # These own memory, which an assignment may free. The first is the tensor's own.
  - name: torch.Tensor.data.<set>
    signature: "self, value"
    effects: {array-view: {from: value, out: result}}
  - name: torch.Tensor.grad.<set>
    signature: "self, value"
    effects: []
  - name: [torch.empty, torch.empty_strided]
    signature: "*rest, device: device = 2, pin_memory: flag"
    returns: torch.Tensor
    effects: {array-allocation: {stream: current, out: result, placement: device, pinned: pin_memory}}
  - name: [torch.empty_like, torch.Tensor.new_empty, torch.Tensor.new]
    signature: "self: array, *rest, device: device, pin_memory: flag"
    returns: torch.Tensor
    effects: {array-allocation: {stream: current, out: result, from: self, placement: device, pinned: pin_memory}}
  - name: [zeros, ones, full, rand, randn, randint, randperm, arange, linspace, eye]
    class: torch
    signature: "*rest, out: array, device: device = 2, pin_memory: flag"
    returns: torch.Tensor
    effects: {array-operation: {stream: current, writes: out, out: result, placement: device, pinned: pin_memory}}
  - name: [torch.zeros_like, torch.ones_like, torch.full_like, torch.rand_like, torch.randn_like,
           torch.randint_like, torch.Tensor.new_zeros, torch.Tensor.new_ones, torch.Tensor.new_full]
    signature: "self: array, *rest, device: device, pin_memory: flag"
    returns: torch.Tensor
    effects: {array-operation: {stream: current, out: result, from: self, placement: device, pinned: pin_memory}}
  - name: torch.tensor
    signature: "data, *rest, device: device = 2, pin_memory: flag"
    returns: torch.Tensor
    effects:
      - host-access: {reads: data}
      - array-operation: {stream: current, out: result, placement: device, pinned: pin_memory, blocking: true}
  - name: torch.Tensor.pin_memory
    signature: "self: array, *rest"
    returns: torch.Tensor
    effects: {array-copy: {from: self, out: result, pinned: true}}

  # Copies
  - name: [copy_, <assign>]
    class: torch.Tensor
    signature: "self: array, src: array, non_blocking: flag"
    effects: {array-copy: {stream: current, to: self, from: src, out: result, blocking: "!non_blocking"}}
  - name: torch.Tensor.to
    signature: "self: array, device: device, dtype, non_blocking: flag, *rest"
    returns: torch.Tensor
    effects: {array-copy: {stream: current, from: self, out: result, placement: device, blocking: "!non_blocking"}}
  - name: torch.Tensor.cuda
    signature: "self: array, device: device, non_blocking: flag"
    returns: torch.Tensor
    effects: {array-copy: {stream: current, from: self, out: result, placement: 1, blocking: "!non_blocking"}}
  - name: torch.Tensor.cpu
    signature: "self: array"
    returns: torch.Tensor
    effects: {array-copy: {stream: current, from: self, out: result, placement: 2, blocking: true}}
  - name: [float, double, half, bfloat16, long, int, bool, type, type_as]
    class: torch.Tensor
    signature: "self: array, *rest"
    returns: torch.Tensor
    effects: {array-copy: {stream: current, from: self, out: result, blocking: true}}
  - name: [torch.as_tensor, torch.asarray]
    signature: "data, dtype, device: device"
    returns: torch.Tensor
    effects:
      - array-view: {when: "!device", from: data, out: result}
      - array-copy: {when: device, stream: current, from: data, out: result, placement: device, blocking: true}
  - name: [torch.from_dlpack, torch.utils.dlpack.from_dlpack]
    signature: tensor
    returns: torch.Tensor
    effects: [wait: {stream: current, for-stream: state(cupy_stream)}, array-view: {from: tensor, out: result}]

  # The host needs a value, or the size of the result.
  - name: [torch.Tensor.item, torch.Tensor.tolist, torch.Tensor.__bool__, torch.Tensor.equal, torch.equal,
           torch.Tensor.allclose, torch.allclose, torch.is_nonzero, torch.save, torch.testing.assert_close]
    signature: "self: array, *rest"
    returns: number
    effects: {array-operation: {stream: current, reads: [self, rest], blocking: true}}
  - name: [nonzero, argwhere, unique, unique_consecutive, bincount, masked_select]
    class: [torch.Tensor, torch]
    signature: "self: array, *rest"
    returns: torch.Tensor
    effects: {array-operation: {stream: current, reads: [self, rest], out: result, blocking: true}}
  - name: torch.where
    signature: "condition: array, input, other, out: array"
    returns: torch.Tensor
    effects:
      array-operation: {stream: current, reads: [condition, input, other], writes: out, out: result,
                        blocking: certainly(!input) * certainly(!other)}
  - name: repeat_interleave
    class: [torch.Tensor, torch]
    signature: "self: array, *rest"
    returns: torch.Tensor
    effects:
      - array-operation: {stream: current, reads: [self, rest], out: result}
      - host-wait: {stream: current, always: true}
  - name: torch.Tensor.<set-element>
    signature: "self, value"
    effects: [array-operation: {stream: current, writes: self}, host-wait: {stream: current, always: true}]

  # Modules and autograd
  - name: [torch.nn.Module.__init__, torch.autograd.Function.__init__]
    signature: "*rest"
    effects: []
  - name: torch.nn.Module.__call__
    signature: "self, *rest"
    effects: {delegate: {handle: self, as: forward}}
  - name: torch.autograd.Function.apply
    signature: "self, *rest"
    effects: {delegate: {handle: self, as: forward, first-argument: unknown()}}
  # The module may be moved to another device later.
  - name: [torch.nn.Module.register_buffer, torch.nn.Module.register_parameter]
    signature: "self, name, tensor, *rest"
    effects:
      - keep: {value: tensor}
      - array-allocation: {stream: unknown(), out: result, placement: 4}
      - set-attribute: {handle: self, names: name, value: result}
  - name: [torch.nn.Parameter, torch.nn.parameter.Parameter]
    signature: "data, *rest"
    returns: torch.Tensor
    effects: [keep: {value: data}, array-allocation: {stream: unknown(), out: result, placement: 4}]
  - name: [to, cuda, cpu, half, float, bfloat16, eval, train, requires_grad_]
    class: [torch.nn.Module, <layer>]
    signature: "self, *rest"
    effects: {set: {target: result, value: self}}
  - name: [parameters, named_parameters, buffers, named_buffers, modules, named_modules, children]
    class: [torch.nn.Module, <layer>]
    signature: "self, *rest"
    effects: []
  - name: [torch.nn.Linear, torch.nn.Conv1d, torch.nn.Conv2d, torch.nn.Conv3d, torch.nn.Embedding,
           torch.nn.LayerNorm, torch.nn.RMSNorm, torch.nn.BatchNorm2d, torch.nn.ReLU, torch.nn.GELU, torch.nn.SiLU,
           torch.nn.Dropout, torch.nn.Sequential, torch.nn.MSELoss, torch.nn.CrossEntropyLoss,
           torch.nn.Module.<annotation>]
    signature: "*rest"
    returns: <layer>
    effects: []
  - name: <layer>.__call__
    signature: "self, input: array, *rest"
    returns: torch.Tensor
    effects: {array-operation: {stream: current, reads: [input, rest], out: result}}
  - name: [torch.Tensor.backward, torch.autograd.backward, torch.autograd.grad]
    signature: "*rest"
    effects: {wait: {stream: current}}
  - name: [torch.no_grad, torch.enable_grad, torch.inference_mode, torch.autocast, torch.set_grad_enabled,
           "*.record_function", torch.cuda.nvtx.range]
    signature: "*rest"
    returns: <plain-block>
    effects: []
  - name: [torch.compile, torch.jit.script]
    signature: "model, *rest"
    effects: {set: {target: result, value: model}}

  # Collectives
  - name: [all_reduce, broadcast, reduce]
    class: torch.distributed
    signature: "tensor: array, *rest, async_op: flag"
    returns: torch.distributed.Work
    effects: {collective: {stream: current, writes: tensor, non-blocking: async_op, out: result}}
  - name: torch.distributed.all_gather
    signature: "tensor_list, tensor: array, group, async_op: flag"
    returns: torch.distributed.Work
    effects: {collective: {stream: current, writes: tensor_list, reads: tensor, non-blocking: async_op, out: result}}
  - name: [all_gather_into_tensor, _all_gather_base]
    class: torch.distributed
    signature: "output_tensor: array, input_tensor: array, group, async_op: flag"
    returns: torch.distributed.Work
    effects:
      collective: {stream: current, writes: output_tensor, reads: input_tensor, non-blocking: async_op, out: result}
  - name: [reduce_scatter, reduce_scatter_tensor, _reduce_scatter_base, all_to_all_single, all_to_all]
    class: torch.distributed
    signature: "output: array, input, *rest, async_op: flag"
    returns: torch.distributed.Work
    effects: {collective: {stream: current, writes: output, reads: input, non-blocking: async_op, out: result}}
  - name: torch.distributed.send
    signature: "tensor: array, *rest"
    effects: {collective: {stream: current, reads: tensor}}
  - name: torch.distributed.recv
    signature: "tensor: array, *rest"
    effects: {collective: {stream: current, writes: tensor}}
  - name: torch.distributed.isend
    signature: "tensor: array, *rest"
    returns: torch.distributed.Work
    effects: {collective: {stream: current, reads: tensor, non-blocking: true, out: result}}
  - name: torch.distributed.irecv
    signature: "tensor: array, *rest"
    returns: torch.distributed.Work
    effects: {collective: {stream: current, writes: tensor, non-blocking: true, out: result}}
  # An operation of a batch stands for its tensor, and NCCL gives one handle for them all.
  - name: torch.distributed.P2POp
    signature: "op, *rest"
    effects: {delegate: {handle: op, as: <batched>}}
  - name: torch.distributed.isend.<batched>
    signature: "tensor: array, *rest"
    returns: read-only
    effects: {array-view: {from: tensor, dimension: 0, out: result}}
  - name: torch.distributed.irecv.<batched>
    signature: "tensor: array, *rest"
    effects: {array-view: {from: tensor, dimension: 0, out: result}}
  - name: torch.distributed.batch_isend_irecv
    signature: p2p_op_list
    returns: [list, torch.distributed.Work]
    effects: {collective: {stream: current, writes: p2p_op_list, non-blocking: true, out: result}}
  - name: torch.distributed.Work.wait
    signature: "self: event, *rest"
    effects: {wait: {stream: current, event: self}}
  - name: torch.distributed.Work.is_completed
    signature: "self: event"
    effects: {query: {event: self}}

  # Every other operator. A value of unknown class is a tensor if it has one of the listed methods.
  - name: [torch.is_*, torch.get_*, torch.set_*, torch.manual_seed, torch.Size, torch.Generator, torch.finfo,
           torch.iinfo, torch.numel, torch.result_type, torch.promote_types]
    signature: "*rest"
    effects: []
  - name: [torch.load, torch.vmap, torch.cond, torch.Tensor, torch.*Tensor, torch.frombuffer]
    signature: "*rest"
    effects: unseen
  - name: [eq, ne, lt, le, gt, ge, isnan, isinf, isfinite, logical_and, logical_or, logical_not]
    class: [torch.Tensor, torch]
    signature: "self: array, *rest, out: array"
    returns: [mask, torch.Tensor]
    effects: {array-operation: {stream: current, reads: [self, rest], writes: out, out: result}}
  - name: [torch.Tensor.<operator>]
    signature: "left, right"
    effects: {array-operation: {stream: current, reads: [left, right], out: result}}
  - name: [torch.Tensor.<update>, torch.Tensor.<fill>]
    signature: "self, right"
    effects: {array-operation: {stream: current, reads: right, writes: self, out: result}}
  - name: [torch.Tensor.*_, "?.*_", torch.nn.init.*_]
    signature: "self: array, *rest"
    effects: {array-operation: {stream: current, reads: rest, writes: self, out: result}}
  - name: torch.*_
    signature: "self, *rest"
    effects: {array-operation: {stream: current, reads: rest, writes: self, out: result}}
  - name: [cat, concat, stack, hstack, vstack, einsum, _foreach_*]
    class: torch
    signature: "*rest, out: array"
    returns: torch.Tensor
    effects: {array-operation: {stream: current, reads: rest, writes: out, out: result}}
  - name: [clone, sum, mean, norm, abs, pow, sqrt, rsqrt, exp, sin, cos, tanh, relu, sigmoid, softmax,
           log_softmax, square, neg, mul, div, sub, matmul, mm, bmm, dot, argmax, argmin, argsort, topk, cumsum,
           clamp, masked_fill, index_select, amax, amin, max, min, any, all, std, prod, repeat, "*"]
    class: torch.Tensor
    signature: "self: array, *rest"
    returns: torch.Tensor
    effects: {array-operation: {stream: current, reads: [self, rest], out: result}}
  - name: [torch.*, torch.nn.functional.*, torch.linalg.*, torch.fft.*, torch.special.*]
    signature: "input: array, *rest, out: array, device: device"
    returns: torch.Tensor
    effects: {array-operation: {stream: current, reads: [input, rest], writes: out, out: result, placement: device}}
