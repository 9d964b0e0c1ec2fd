# What device code calls. `thread-index` counts through threadIdx, blockIdx, blockDim and gridDim.
version: 1
functions:
  - {name: __cuda_builtin_threadIdx_t::__fetch_builtin_x, effects: {thread-index: {value: 0}}}
  - {name: __cuda_builtin_threadIdx_t::__fetch_builtin_y, effects: {thread-index: {value: 1}}}
  - {name: __cuda_builtin_threadIdx_t::__fetch_builtin_z, effects: {thread-index: {value: 2}}}
  - {name: __cuda_builtin_blockIdx_t::__fetch_builtin_x, effects: {thread-index: {value: 3}}}
  - {name: __cuda_builtin_blockIdx_t::__fetch_builtin_y, effects: {thread-index: {value: 4}}}
  - {name: __cuda_builtin_blockIdx_t::__fetch_builtin_z, effects: {thread-index: {value: 5}}}
  - {name: __cuda_builtin_blockDim_t::__fetch_builtin_x, effects: {thread-index: {value: 6}}}
  - {name: __cuda_builtin_blockDim_t::__fetch_builtin_y, effects: {thread-index: {value: 7}}}
  - {name: __cuda_builtin_blockDim_t::__fetch_builtin_z, effects: {thread-index: {value: 8}}}
  - {name: __cuda_builtin_gridDim_t::__fetch_builtin_x, effects: {thread-index: {value: 9}}}
  - {name: __cuda_builtin_gridDim_t::__fetch_builtin_y, effects: {thread-index: {value: 10}}}
  - {name: __cuda_builtin_gridDim_t::__fetch_builtin_z, effects: {thread-index: {value: 11}}}
  - name: [atomicAdd*, atomicSub*, atomicExch*, atomicMin*, atomicMax*, atomicInc*, atomicDec*,
           atomicAnd*, atomicOr*, atomicXor*, atomicCAS*]
    parameters: [pointer, ...]
    effects: {atomic: {pointer: arg0, bytes: "sizeof(*arg0)"}}
  - name: [__ldg, __ldca, __ldcg, __ldcs, __ldcv, __ldlu]
    effects: {host-access: {reads: "span(arg0, sizeof(*arg0))"}}
  - name: [__stcg, __stcs, __stwb, __stwt]
    effects: {host-access: {writes: "span(arg0, sizeof(*arg0))"}}
