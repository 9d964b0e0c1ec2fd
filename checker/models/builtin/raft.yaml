# RAFT's handles. These win over RAFT's own code, which keeps a stream behind a table of factories.
version: 1
types:
  stream-holder: [raft::resources, raft::device_resources, raft::handle_t]
definitions:
  # Memory beside the handle, since its own words are written by the members that have no model.
  stream_of(handle): stable(held_stream, handle)[0]
  policy_of(handle): stable(raft_policy, handle)
  per_thread: 2
functions:
  # Making a handle
  - name: [raft::device_resources::device_resources, raft::handle_t::handle_t]
    parameters: ["*::*stream*", ...]
    effects: {set: {target: stream_of(this), value: arg0}}
  - name: [raft::resources::resources, raft::device_resources::device_resources, raft::handle_t::handle_t]
    parameters: ["raft::*", integer, ...]
    effects: {set: {target: stream_of(this), value: unknown()}}
  - name: [raft::resources::resources, raft::device_resources::device_resources, raft::handle_t::handle_t]
    parameters: ["raft::*", ...]
    effects: {set: {target: stream_of(this), value: stream_of(&arg0)}}
  - name: raft::resources::operator=
    effects: [set: {target: stream_of(this), value: stream_of(&arg0)}, set: {target: result, value: this}]
  - name: raft::resources::resources
    effects: {set: {target: stream_of(this), value: per_thread}}
  - name: raft::handle_t::handle_t
    effects: {set: {target: stream_of(this), value: unknown()}}
  # Destroying the libraries' handles may wait.
  - name: [raft::resources::~resources, raft::device_resources::~device_resources, raft::handle_t::~handle_t]
    effects: {host-wait: {always: true}}

  # Its stream
  - name: raft::resource::get_cuda_stream
    effects: {set: {target: result, value: stream_of(&arg0)}}
  - name: [raft::device_resources::get_stream, raft::handle_t::get_stream, raft::handle_t::get_stream_view]
    effects: {set: {target: result, value: stream_of(this)}}
  - name: raft::resource::set_cuda_stream
    effects: {set: {target: stream_of(&arg0), value: arg1}}
  - name: raft::handle_t::set_stream
    effects: {set: {target: stream_of(this), value: arg0}}
  - name: raft::resource::sync_stream
    parameters: ["*", "*::*stream*", ...]
    effects: {host-wait: {stream: arg1}}
  - name: raft::resource::sync_stream
    effects: {host-wait: {stream: stream_of(&arg0)}}
  - name: [raft::device_resources::sync_stream, raft::handle_t::sync_stream, raft::interruptible::synchronize]
    parameters: ["*::*stream*", ...]
    effects: {host-wait: {stream: arg0}}
  - name: [raft::device_resources::sync_stream, raft::handle_t::sync_stream]
    effects: {host-wait: {stream: stream_of(this)}}
  - name: raft::interruptible::synchronize
    parameters: [CUevent_st, ...]
    effects: {host-wait: {event: arg0}}

  # What runs on that stream
  - name: raft::resource::get_thrust_policy
    effects:
      - set: {target: "policy_of(&arg0)[0]", value: stream_of(&arg0)}
      - set: {target: result, value: policy_of(&arg0)}
  - name: [raft::device_resources::get_thrust_policy, raft::handle_t::get_thrust_policy]
    effects:
      - set: {target: "policy_of(this)[0]", value: stream_of(this)}
      - set: {target: result, value: policy_of(this)}
  - name: raft::resource::get_cublas_handle
    effects: [pure, set: {target: "state(stream, result)", value: stream_of(&arg0)}]
  - name: [raft::resource::get_device_id, raft::resource::get_device_properties, raft::resource::get_workspace_*,
           raft::resource::get_large_workspace_*, raft::resource::get_cu*_handle,
           raft::resource::is_stream_pool_initialized, raft::resource::get_stream_pool_size,
           raft::resource::comms_initialized, raft::device_resources::get_device*,
           raft::device_resources::get_workspace_*, raft::device_resources::get_cu*_handle,
           raft::device_resources::is_stream_pool_initialized, raft::device_resources::get_stream_pool_size]
    effects: pure

  # Copies. Projects that build on RAFT have it as system headers, whose bodies are not read.
  - name: [raft::copy, raft::update_device, raft::update_host, raft::copy_async]
    parameters: ["*", "*", integer, "*"]
    effects: {copy: {to: arg0, from: arg1, bytes: arg2 * sizeof(*arg0), direction: 4, stream: arg3}}

  # Its pool, whose streams may be its own stream. Nothing is reported about them.
  - name: [raft::*::get_stream_from_stream_pool, raft::*::get_next_usable_stream, raft::handle_t::get_internal_stream,
           raft::handle_t::get_internal_stream_view]
    effects: {set: {target: result, value: unknown()}}
  - name: raft::*::sync_stream_pool
    effects: {host-wait: {always: true}}
  - name: [raft::*::wait_stream_pool_on_stream, raft::handle_t::wait_on_user_stream,
           raft::handle_t::wait_on_internal_streams]
    effects: {wait: {stream: unknown()}}
