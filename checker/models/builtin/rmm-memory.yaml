# RMM's memory. A buffer is allocated and freed in the order of a stream, whatever its resource does.
version: 1
only-if-unseen: true
definitions:
  # What the models keep in the first word of a reference to a resource of pinned memory.
  pinned_mark: stable(pinned_resource)
  is_pinned(resource): resource[0] == pinned_mark
functions:
  # Resources
  - name: [rmm::mr::device_memory_resource::allocate, rmm::mr::device_memory_resource::do_allocate]
    parameters: [integer, "*stream*"]
    effects: {allocate: {out: result, bytes: arg0, memory: pool, stream: arg1, cached: true}}
  - name: [rmm::mr::device_memory_resource::deallocate, rmm::mr::device_memory_resource::do_deallocate]
    parameters: [pointer, integer, "*stream*"]
    effects: {free: {pointer: arg0, stream: arg2, cached: true}}
  - name: rmm::mr::pinned*memory_resource::allocate*
    effects: [unsafe-in-capture, allocate: {out: result, bytes: bytes, memory: pinned}]
  - name: rmm::mr::pinned*memory_resource::deallocate*
    effects: [unsafe-in-capture, free-host: {pointer: ptr, blocking: true}]
  - name: [cudf::get_pinned_memory_resource, raft::resource::get_pinned_memory_resource_ref]
    effects: {set: {target: "result[0]", value: pinned_mark}}
  - name: [cuda::mr::*resource_ref::*resource_ref, cuda::mr::any_resource::any_resource,
           rmm::detail::cccl_*resource_ref::cccl_*resource_ref]
    parameters: ["*"]
    effects:
      set:
        target: this[0]
        value: uses_type(rmm::mr::pinned*) * pinned_mark + !uses_type(rmm::mr::pinned*) * arg0[0]

  # device_buffer
  - name: rmm::device_buffer::device_buffer
    parameters: [rmm::device_buffer]
    effects:
      - set: {target: this->_data, value: arg0._data}
      - set: {target: this->_size, value: arg0._size}
      - set: {target: this->_stream, value: arg0._stream}
      - set: {target: arg0._data, value: 0}
      - set: {target: arg0._size, value: 0}
  - name: rmm::device_buffer::device_buffer
    parameters: [rmm::device_buffer, "*", ...]
    effects:
      - allocate: {out: this->_data, bytes: arg0._size, memory: pool, stream: any_stream(),
                   cached: true, pinned: is_pinned(mr)}
      - set: {target: this->_size, value: arg0._size}
      - set: {target: this->_stream, value: any_stream()}
      - copy: {to: this->_data, from: arg0._data, bytes: arg0._size, direction: 3, stream: arg1}
  - name: rmm::device_buffer::device_buffer
    parameters: []
    effects:
      - set: {target: this->_data, value: 0}
      - set: {target: this->_size, value: 0}
      - set: {target: this->_stream, value: 0}
  - name: rmm::device_buffer::device_buffer
    parameters: [pointer, ...]
    effects:
      - allocate: {out: this->_data, bytes: arg1, memory: pool, stream: any_stream(),
                   cached: true, pinned: is_pinned(mr)}
      - set: {target: this->_size, value: arg1}
      - set: {target: this->_stream, value: any_stream()}
      - copy: {to: this->_data, from: arg0, bytes: arg1, stream: any_stream()}
  - name: rmm::device_buffer::device_buffer
    parameters: [integer, ...]
    effects:
      - allocate: {out: this->_data, bytes: arg0, memory: pool, stream: any_stream(),
                   cached: true, pinned: is_pinned(mr)}
      - set: {target: this->_size, value: arg0}
      - set: {target: this->_stream, value: any_stream()}
  - name: rmm::device_buffer::operator=
    effects:
      - free: {pointer: this->_data, stream: this->_stream, cached: true}
      - set: {target: this->_data, value: arg0._data}
      - set: {target: this->_size, value: arg0._size}
      - set: {target: this->_stream, value: arg0._stream}
      - set: {target: arg0._data, value: 0}
      - set: {target: arg0._size, value: 0}
      - set: {target: result, value: this}
  - name: rmm::device_buffer::~device_buffer
    effects: {free: {pointer: this->_data, stream: this->_stream, cached: true}}
  - name: rmm::device_buffer::data
    effects: {set: {target: result, value: this->_data}}
  - name: rmm::device_buffer::stream
    effects: {set: {target: result, value: this->_stream}}
  - name: rmm::device_buffer::set_stream
    effects: {set: {target: this->_stream, value: arg0}}
  - name: [rmm::device_buffer::size, rmm::device_buffer::ssize]
    effects: {set: {target: result, value: this->_size}}
  - name: rmm::device_buffer::is_empty
    effects: {set: {target: result, value: this->_size == 0}}
  # The block may or may not be replaced, so what came before is no longer held against it.
  - name: rmm::device_buffer::resize
    effects:
      - allocate: {out: this->_data, memory: pool}
      - set: {target: this->_size, value: arg0}
      - set: {target: this->_stream, value: arg1}
  - name: [rmm::device_buffer::reserve, rmm::device_buffer::shrink_to_fit]
    effects:
      - allocate: {out: this->_data, memory: pool}
      - set: {target: this->_stream, value: any_stream()}

  # device_uvector
  - name: rmm::device_uvector::device_uvector
    parameters: [rmm::device_uvector]
    effects:
      - set: {target: this->_storage._data, value: arg0._storage._data}
      - set: {target: this->_storage._size, value: arg0._storage._size}
      - set: {target: this->_storage._stream, value: arg0._storage._stream}
      - set: {target: arg0._storage._data, value: 0}
      - set: {target: arg0._storage._size, value: 0}
  - name: rmm::device_uvector::device_uvector
    parameters: [rmm::device_uvector, "*", ...]
    effects:
      - allocate: {out: this->_storage._data, bytes: arg0._storage._size, memory: pool, stream: any_stream(),
                   cached: true, pinned: is_pinned(mr)}
      - set: {target: this->_storage._size, value: arg0._storage._size}
      - set: {target: this->_storage._stream, value: any_stream()}
      - copy: {to: this->_storage._data, from: arg0._storage._data, bytes: arg0._storage._size, direction: 3, stream: arg1}
  - name: rmm::device_uvector::device_uvector
    parameters: [integer, ...]
    effects:
      - allocate: {out: this->_storage._data, bytes: arg0 * element_size(this), memory: pool, stream: any_stream(),
                   cached: true, pinned: is_pinned(mr)}
      - set: {target: this->_storage._size, value: arg0 * element_size(this)}
      - set: {target: this->_storage._stream, value: any_stream()}
  - name: rmm::device_uvector::operator=
    effects:
      - free: {pointer: this->_storage._data, stream: this->_storage._stream, cached: true}
      - set: {target: this->_storage._data, value: arg0._storage._data}
      - set: {target: this->_storage._size, value: arg0._storage._size}
      - set: {target: this->_storage._stream, value: arg0._storage._stream}
      - set: {target: arg0._storage._data, value: 0}
      - set: {target: arg0._storage._size, value: 0}
      - set: {target: result, value: this}
  - name: rmm::device_uvector::~device_uvector
    effects: {free: {pointer: this->_storage._data, stream: this->_storage._stream, cached: true}}
  - name: [rmm::device_uvector::data, rmm::device_uvector::begin, rmm::device_uvector::cbegin]
    effects: {set: {target: result, value: this->_storage._data}}
  # To a span.
  - name: rmm::device_uvector::operator cast
    effects:
      - set: {target: "result[0]", value: this->_storage._data}
      - set: {target: "result[1]", value: this->_storage._size / element_size(this)}
  - name: rmm::device_uvector::stream
    effects: {set: {target: result, value: this->_storage._stream}}
  - name: rmm::device_uvector::set_stream
    effects: {set: {target: this->_storage._stream, value: arg0}}
  - name: [rmm::device_uvector::size, rmm::device_uvector::ssize]
    effects: {set: {target: result, value: this->_storage._size / element_size(this)}}
  - name: rmm::device_uvector::is_empty
    effects: {set: {target: result, value: this->_storage._size == 0}}
  - name: rmm::device_uvector::resize
    effects:
      - allocate: {out: this->_storage._data, memory: pool}
      - set: {target: this->_storage._size, value: arg0 * element_size(this)}
      - set: {target: this->_storage._stream, value: arg1}
  - name: [rmm::device_uvector::reserve, rmm::device_uvector::shrink_to_fit]
    effects:
      - allocate: {out: this->_storage._data, memory: pool}
      - set: {target: this->_storage._stream, value: any_stream()}
  - name: [rmm::device_uvector::end, rmm::device_uvector::cend]
    effects: {set: {target: result, value: this->_storage._data + this->_storage._size}}
  - name: rmm::device_uvector::element_ptr
    effects: {set: {target: result, value: this->_storage._data + arg0 * element_size(this)}}
  - name: rmm::device_uvector::element
    effects:
      - enqueue: {stream: arg1, reads: "span(this->_storage._data + arg0 * element_size(this), element_size(this))"}
      - host-wait: {stream: arg1}
  - name: rmm::device_uvector::front_element
    effects: [enqueue: {stream: arg0, reads: this->_storage._data}, host-wait: {stream: arg0}]
  - name: rmm::device_uvector::back_element
    effects:
      - enqueue: {stream: arg0, reads: this->_storage._data + this->_storage._size - 1}
      - host-wait: {stream: arg0}
  - name: rmm::device_uvector::set_element
    effects:
      - enqueue: {stream: arg2, writes: "span(this->_storage._data + arg0 * element_size(this), element_size(this))"}
      - host-wait: {stream: arg2}
  # It reads the value in stream order.
  - name: rmm::device_uvector::set_element_async
    effects:
      copy: {to: this->_storage._data + arg0 * element_size(this), from: "&arg1", bytes: element_size(this),
             direction: 1, stream: any_stream()}
  - name: rmm::device_uvector::set_element_to_zero_async
    effects:
      enqueue: {stream: any_stream(), writes: "span(this->_storage._data + arg0 * element_size(this), element_size(this))"}
  - name: rmm::device_uvector::release
    effects:
      - set: {target: result._data, value: this->_storage._data}
      - set: {target: result._size, value: this->_storage._size}
      - set: {target: result._stream, value: this->_storage._stream}
      - set: {target: this->_storage._data, value: 0}

  # device_scalar
  - name: rmm::device_scalar::device_scalar
    parameters: [rmm::device_scalar]
    effects:
      - set: {target: this->_storage._storage._data, value: arg0._storage._storage._data}
      - set: {target: this->_storage._storage._size, value: arg0._storage._storage._size}
      - set: {target: this->_storage._storage._stream, value: arg0._storage._storage._stream}
      - set: {target: arg0._storage._storage._data, value: 0}
      - set: {target: arg0._storage._storage._size, value: 0}
  - name: rmm::device_scalar::device_scalar
    parameters: [rmm::device_scalar, "*", ...]
    effects:
      - allocate: {out: this->_storage._storage._data, bytes: arg0._storage._storage._size, memory: pool, stream: any_stream(),
                   cached: true, pinned: is_pinned(mr)}
      - set: {target: this->_storage._storage._size, value: arg0._storage._storage._size}
      - set: {target: this->_storage._storage._stream, value: any_stream()}
      - copy: {to: this->_storage._storage._data, from: arg0._storage._storage._data, bytes: arg0._storage._storage._size, direction: 3, stream: arg1}
  - name: rmm::device_scalar::device_scalar
    effects:
      - allocate: {out: this->_storage._storage._data, bytes: element_size(this), memory: pool, stream: any_stream(),
                   cached: true, pinned: is_pinned(mr)}
      - set: {target: this->_storage._storage._size, value: element_size(this)}
      - set: {target: this->_storage._storage._stream, value: any_stream()}
  - name: rmm::device_scalar::operator=
    effects:
      - free: {pointer: this->_storage._storage._data, stream: this->_storage._storage._stream, cached: true}
      - set: {target: this->_storage._storage._data, value: arg0._storage._storage._data}
      - set: {target: this->_storage._storage._size, value: arg0._storage._storage._size}
      - set: {target: this->_storage._storage._stream, value: arg0._storage._storage._stream}
      - set: {target: arg0._storage._storage._data, value: 0}
      - set: {target: arg0._storage._storage._size, value: 0}
      - set: {target: result, value: this}
  - name: rmm::device_scalar::~device_scalar
    effects: {free: {pointer: this->_storage._storage._data, stream: this->_storage._storage._stream, cached: true}}
  - name: rmm::device_scalar::data
    effects: {set: {target: result, value: this->_storage._storage._data}}
  - name: rmm::device_scalar::stream
    effects: {set: {target: result, value: this->_storage._storage._stream}}
  - name: rmm::device_scalar::set_stream
    effects: {set: {target: this->_storage._storage._stream, value: arg0}}
  - name: rmm::device_scalar::value
    effects: [enqueue: {stream: arg0, reads: this->_storage._storage._data}, host-wait: {stream: arg0}]
  - name: rmm::device_scalar::set_value_async
    effects:
      copy: {to: this->_storage._storage._data, from: "&arg0", bytes: element_size(this), direction: 1,
             stream: any_stream()}
  - name: rmm::device_scalar::set_value_to_zero_async
    effects: {enqueue: {stream: any_stream(), writes: this->_storage._storage._data}}
