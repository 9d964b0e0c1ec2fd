# What reading the code of streamtidy::rt cannot show, or shows only at great cost.
version: 1
functions:
  # The lists of streams and captures are shared by all threads, so their contents are unknown.
  - name: [streamtidy::rt::detail::watch, streamtidy::rt::detail::unwatch,
           streamtidy::rt::detail::checkCleanup, streamtidy::rt::Capture::releaseDeferred]
    effects: []
  - name: streamtidy::rt::detail::keepUntilCapturesEnd
    effects: # The second keeps the owner from counting as an out parameter.
      - set: {target: result, value: 0}
      - set: {target: "arg0[0]", value: "arg0[0]"}
  - name: streamtidy::rt::detail::keepForever
    effects: {keep: {value: arg0}}
  - name: streamtidy::rt::detail::isCapturePossible
    effects: {set: {target: result, value: 1}}
  - name: streamtidy::rt::detail::isOpen
    effects: {set: {target: result, value: "certainly(arg0 != 0)"}}

  # Each of their ways ends up behind all the work in the context.
  - name: [streamtidy::rt::synchronize, streamtidy::rt::detail::followContext,
           streamtidy::rt::detail::waitByFreeing]
    effects: {host-wait: {always: true}}
  - name: streamtidy::rt::detail::StreamUsers::waitAsLastResort
    effects: [host-wait: {always: true}, set: {target: result, value: 1}]

  # A stream is remembered if it may be a new one, and is never forgotten. That orders no less.
  - name: streamtidy::rt::detail::KeptStream::isAbandoned
    effects: {set: {target: result, value: 0}}
  - name: streamtidy::rt::detail::KeptStream::is
    effects: {set: {target: result, value: "certainly(this[0] == arg0)"}}

  # Only a per-thread stream can be another thread's, and then another stream stands in for it.
  - name: streamtidy::rt::detail::KeptStream::view
    effects:
      - set: {target: "result[0]", value: "this[0]"}
      - set: {target: "result[1]", value: "this[1]"}
      - set: {when: "certainly(this[0] == 2)", target: "result[0]", value: unknown()}

  # Once paths have merged, it is unknown which of a stream's owners is the last.
  - name: streamtidy::rt::detail::StreamState::~StreamState
    effects: {keep: {value: this}}

  # Every call can fail, and these would be read again for each.
  - name: streamtidy::rt::Error::Error
    parameters: [CUresult, ...]
    effects: {set: {target: this->code_, value: arg0}}
  - name: streamtidy::rt::detail::EnsureContext::EnsureContext
    effects:
      - set-device: {when: "!certainly(arg1 == 0)"}
      - set: {when: certainly(arg1), target: state(context), value: "arg0[0]"}
  - name: streamtidy::rt::detail::EnsureContext::~EnsureContext
    effects: {set: {target: state(context), value: unknown()}}
