# Thrust's vectors, pointers, iterators and references. What touches a device_vector's elements from
# the host runs on the default stream and waits for it.
version: 1
types:
  pointer-wrapper: [thrust::device_ptr, thrust::pointer, thrust::detail::normal_iterator,
                    cuda::std::__wrap_iter, __gnu_cxx::__normal_iterator]
functions:
  # Pointers and iterators
  - name: [thrust::device_ptr::device_ptr, thrust::detail::normal_iterator::normal_iterator]
    parameters: ["*"]
    effects: {set: {target: "this[0]", value: arg0}}
  - name: thrust::device_ptr::operator=
    effects: [set: {target: "this[0]", value: arg0}, set: {target: result, value: this}]
  - name: [thrust::raw_pointer_cast, thrust::device_pointer_cast]
    effects: {set: {target: result, value: arg0}}
  - name: [thrust::pointer::get, thrust::reference::operator&]
    effects: {set: {target: result, value: "this[0]"}}
  - name: thrust::operator+
    parameters: ["thrust::iterator_facade<thrust::device_ptr<*", integer]
    effects: {set: {target: result, value: "arg0[0] + arg1 * element_size(arg0)"}}
  - name: thrust::operator+
    parameters: ["thrust::iterator_facade<thrust::detail::normal_iterator<thrust::device_ptr<*", integer]
    effects: {set: {target: result, value: "arg0[0] + arg1 * element_size(arg0)"}}
  - name: [thrust::iterator_facade::operator*, thrust::iterator_facade::operator->]
    class: ["*_facade<thrust::device_ptr<*", "*_facade<thrust::detail::normal_iterator<thrust::device_ptr<*"]
    effects: {set: {target: result, value: "this[0]"}}
  - name: "thrust::iterator_facade::operator[]"
    class: ["*_facade<thrust::device_ptr<*", "*_facade<thrust::detail::normal_iterator<thrust::device_ptr<*"]
    effects: {set: {target: result, value: "this[0] + arg0 * element_size(this)"}}
  - name: thrust::iterator_facade::operator-
    class: ["*_facade<thrust::device_ptr<*", "*_facade<thrust::detail::normal_iterator<thrust::device_ptr<*"]
    effects: {set: {target: result, value: "this[0] - arg0 * element_size(this)"}}
  - name: thrust::iterator_facade::operator+=
    class: ["*_facade<thrust::device_ptr<*", "*_facade<thrust::detail::normal_iterator<thrust::device_ptr<*"]
    effects:
      - set: {target: "this[0]", value: "this[0] + arg0 * element_size(this)"}
      - set: {target: result, value: this}
  # After any other step, where the iterator points is not followed.
  - name: [thrust::iterator_facade::operator++, thrust::iterator_facade::operator--,
           thrust::iterator_facade::operator+=, thrust::iterator_facade::operator-=]
    effects: {set: {target: "this[0]", value: unknown()}}
  - name: [thrust::advance, cuda::std::advance]
    parameters: ["thrust::*", "*"]
    effects: {set: {target: "arg0[0]", value: unknown()}}
  - name: [thrust::make_*_iterator, thrust::operator-, thrust::operator==, thrust::operator!=,
           thrust::distance]
    effects: []
  - name: [thrust::make_tuple, cuda::std::make_tuple]
    parameters: ["thrust::*", ...]
    effects: []

  # References
  - name: thrust::device_reference::device_reference
    parameters: ["*"]
    effects: {set: {target: "this[0]", value: "arg0[0]"}}
  - name: [thrust::device_reference::operator=, thrust::reference::operator=, thrust::reference::operator+=,
           thrust::reference::operator-=, thrust::reference::operator*=, thrust::reference::operator/=,
           thrust::reference::operator++, thrust::reference::operator--]
    class: ["thrust::device_reference<*", "*<*thrust::device_ptr<*"]
    effects:
      - enqueue: {stream: 0, writes: "span(this[0], element_size(this))"}
      - host-wait: {stream: 0}
  - name: thrust::reference::operator cast
    class: "*<*thrust::device_ptr<*"
    effects:
      - enqueue: {stream: 0, reads: "span(this[0], element_size(this))"}
      - host-wait: {stream: 0}
  - name: thrust::operator<<
    parameters: ["*", "thrust::*reference"]
    effects:
      - enqueue: {stream: 0, reads: "arg1[0]"}
      - host-wait: {stream: 0}

  # What every vector can do
  - name: [thrust::detail::vector_base::data, thrust::detail::vector_base::begin,
           thrust::detail::vector_base::cbegin, thrust::detail::vector_base::front]
    effects: {set: {target: result, value: this->m_storage.m_begin}}
  - name: [thrust::detail::vector_base::end, thrust::detail::vector_base::cend]
    effects: {set: {target: result, value: this->m_storage.m_begin + this->m_size * element_size(this)}}
  - name: thrust::detail::vector_base::back
    effects: {set: {target: result, value: this->m_storage.m_begin + (this->m_size - 1) * element_size(this)}}
  - name: "thrust::detail::vector_base::operator[]"
    effects: {set: {target: result, value: this->m_storage.m_begin + arg0 * element_size(this)}}
  - name: thrust::detail::vector_base::size
    effects: {set: {target: result, value: this->m_size}}
  - name: thrust::detail::vector_base::empty
    effects: {set: {target: result, value: this->m_size == 0}}
  - name: [thrust::detail::vector_base::capacity, thrust::detail::vector_base::*rbegin,
           thrust::detail::vector_base::*rend]
    effects: []
  - name: thrust::detail::vector_base::swap
    effects:
      - set: {target: state(swapped), value: this->m_storage.m_begin}
      - set: {target: this->m_storage.m_begin, value: arg0.m_storage.m_begin}
      - set: {target: arg0.m_storage.m_begin, value: state(swapped)}
      - set: {target: state(swapped), value: this->m_size}
      - set: {target: this->m_size, value: arg0.m_size}
      - set: {target: arg0.m_size, value: state(swapped)}
  - name: [thrust::swap, thrust::detail::swap]
    parameters: ["thrust::*vector*", "*"]
    effects:
      - set: {target: state(swapped), value: arg1.m_storage.m_begin}
      - set: {target: arg1.m_storage.m_begin, value: arg0.m_storage.m_begin}
      - set: {target: arg0.m_storage.m_begin, value: state(swapped)}
      - set: {target: state(swapped), value: arg1.m_size}
      - set: {target: arg1.m_size, value: arg0.m_size}
      - set: {target: arg0.m_size, value: state(swapped)}

  # device_vector with its own allocator
  - name: thrust::device_vector::device_vector
    parameters: []
    effects:
      - set: {target: this->m_storage.m_begin, value: 0}
      - set: {target: this->m_size, value: 0}
  - name: thrust::device_vector::device_vector
    class: "*, thrust::device_allocator<*"
    parameters: [integer, ...]
    effects:
      - unsafe-in-capture: {when: "!certainly(arg0 == 0)"}
      - allocate: {out: this->m_storage.m_begin, bytes: arg0 * element_size(this), memory: device}
      - set: {target: this->m_size, value: arg0}
      - host-wait: {stream: 0, always: true}
  - name: thrust::detail::vector_base::resize
    class: "*, thrust::device_allocator<*"
    parameters: [integer, ...]
    effects:
      - allocate: {out: this->m_storage.m_begin, bytes: arg0 * element_size(this), memory: device}
      - set: {target: this->m_size, value: arg0}
      - host-wait: {stream: 0, always: true}
  # A move leaves the source's elements to the target, so they are no longer followed.
  - name: [thrust::device_vector::device_vector, thrust::device_vector::operator=]
    class: "*, thrust::device_allocator<*"
    parameters: [thrust::device_vector, ...]
    effects:
      - unseen
      - allocate: {out: this->m_storage.m_begin, memory: device}
      - set: {target: this->m_size, value: arg0.m_size}
      - set: {target: arg0.m_storage.m_begin, value: unknown()}
      - host-wait: {stream: 0, always: true}
  - name: thrust::device_vector::~device_vector
    class: "*, thrust::device_allocator<*"
    effects: {free: {pointer: this->m_storage.m_begin}}
  - name: [thrust::device_vector::device_vector, thrust::device_vector::operator=]
    class: "*, thrust::device_allocator<*"
    effects:
      - unseen
      - allocate: {out: this->m_storage.m_begin, memory: device}
      - host-wait: {stream: 0, always: true}
  - name: [thrust::host_vector::host_vector, thrust::host_vector::operator=]
    parameters: ["thrust::*<*, thrust::device_allocator<*"]
    effects:
      - enqueue: {stream: 0, reads: "span(arg0.m_storage.m_begin, arg0.m_size * element_size(arg0))"}
      - host-wait: {stream: 0}
      - unseen
  - name: [thrust::detail::vector_base::*, thrust::device_vector::*, thrust::host_vector::*]
    effects:
      - unseen
      - host-wait: {when: "uses_type(thrust::device_*)", stream: 0, always: true}
