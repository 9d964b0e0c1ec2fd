# Thrust's algorithms. One runs on the device when its policy or an iterator belongs to the CUDA
# system. A policy with a stream keeps it in its first word; any other means the default stream.
# Pointers and plain iterators are followed. What a functor captures counts as read.
version: 1
definitions:
  on_gpu: uses_type(thrust::cuda_cub::*)
  on_cpu: "!on_gpu && (uses_type(thrust::system::cpp::*) || uses_type(thrust::detail::seq_t))"
  waits: on_gpu && !uses_type(thrust::cuda_cub::*nosync*)
  policy_stream: uses_type(thrust::cuda_cub::execute_on_stream*) * arg0[0]
functions:
  - name: thrust::cuda_cub::*::on
    effects: {set: {target: result, value: arg0}}
  - name: thrust::detail::allocator_aware_execution_policy::operator()
    effects: {set: {target: result, value: 0}}

  # In place. With par_nosync the host goes on at once.
  - name: [thrust::fill, thrust::fill_n, thrust::uninitialized_fill*, thrust::sequence,
           thrust::tabulate, thrust::generate, thrust::generate_n, thrust::replace, thrust::replace_if,
           thrust::reverse, thrust::swap_ranges, thrust::sort, thrust::sort_by_key, thrust::stable_sort*,
           thrust::shuffle]
    effects:
      - host-access: {when: on_cpu, inputs: stencil, outputs: "*first*"}
      - unseen: {when: "!on_gpu"}
      - enqueue:
          when: on_gpu
          stream: policy_stream
          inputs: stencil
          outputs: "*first*"
      - host-wait: {when: waits, stream: policy_stream}
  # To another range. What a for_each functor writes is not followed.
  - name: [thrust::copy, thrust::copy_n, thrust::uninitialized_copy*, thrust::transform,
           thrust::transform_if, thrust::replace_copy*, thrust::reverse_copy, thrust::for_each,
           thrust::for_each_n, thrust::*clusive_scan*, thrust::adjacent_difference, thrust::merge,
           thrust::merge_by_key, thrust::shuffle_copy]
    effects:
      - host-access: {when: on_cpu, inputs: ["*first*", stencil, map], outputs: ["*result", "*output", out_*]}
      - unseen: {when: "!on_gpu"}
      - enqueue:
          when: on_gpu
          stream: policy_stream
          inputs: ["*first*", stencil, map]
          outputs: ["*result", "*output", out_*]
      - host-wait: {when: waits, stream: policy_stream}
  # Through a map, which decides what is touched on one side.
  - name: [thrust::gather, thrust::gather_if, thrust::scatter, thrust::scatter_if]
    effects:
      - unseen: {when: "!on_gpu"}
      - enqueue:
          when: on_gpu
          stream: policy_stream
          inputs: ["*first*", stencil, map]
          outputs: [result, output]
          scattered: [input_first, output]
      - host-wait: {when: waits, stream: policy_stream}
  # In place, with a result that the host waits for under every policy.
  - name: [thrust::remove, thrust::remove_if, thrust::unique, thrust::unique_by_key, thrust::partition,
           thrust::stable_partition]
    effects:
      - host-access: {when: on_cpu, inputs: stencil, outputs: "*first*"}
      - unseen: {when: "!on_gpu"}
      - enqueue:
          when: on_gpu
          stream: policy_stream
          inputs: stencil
          outputs: "*first*"
      - host-wait: {when: on_gpu, stream: policy_stream}
  # The same, reading their input.
  - name: [thrust::reduce, thrust::reduce_by_key, thrust::transform_reduce, thrust::inner_product,
           thrust::count, thrust::count_if, thrust::unique_count, thrust::all_of, thrust::any_of,
           thrust::none_of, thrust::equal, thrust::mismatch, thrust::find, thrust::find_if*,
           thrust::*_element, thrust::is_sorted*, thrust::is_partitioned, thrust::partition_point,
           thrust::equal_range, thrust::copy_if, thrust::remove_copy*, thrust::unique_copy,
           thrust::unique_by_key_copy, thrust::*partition_copy, thrust::set_difference*,
           thrust::set_intersection*, thrust::set_symmetric_difference*, thrust::set_union*]
    effects:
      - host-access: {when: on_cpu, inputs: ["*first*", stencil, map], outputs: ["*result", "*output", out_*]}
      - unseen: {when: "!on_gpu"}
      - enqueue:
          when: on_gpu
          stream: policy_stream
          inputs: ["*first*", stencil, map]
          outputs: ["*result", "*output", out_*]
      - host-wait: {when: on_gpu, stream: policy_stream}
  # These return a result to the host in one form, and write a range in the other.
  - name: [thrust::lower_bound, thrust::upper_bound, thrust::binary_search]
    effects:
      - unseen
      - host-wait: {when: on_gpu, stream: policy_stream, always: true}
