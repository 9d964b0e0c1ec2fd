# OpenCV's cv::cuda. A stream, an event and the proxy for a GpuMat stand for their handle or pointer
# in their first word. Work on the null stream is complete when the call returns.
version: 1
only-if-unseen: true
types:
  stream-wrapper: cv::cuda::Stream
  pointer-wrapper: [cv::_InputArray, cv::_OutputArray, cv::_InputOutputArray]
definitions:
  null_stream: stable(opencv_null_stream)
  is_empty(image): certainly(image.data == 0)
  blocks: certainly(any_stream() == 0)
functions:
  # Streams and events
  - name: cv::cuda::Stream::Stream
    parameters: [cv::cuda::Stream]
    effects: {set: {target: "this[0]", value: arg0}}
  - name: cv::cuda::Stream::Stream
    parameters: [integer]
    effects: {create: {out: "this[0]", as: stream, non-blocking: arg0 & 1}}
  - name: cv::cuda::Stream::Stream
    effects: {create: {out: "this[0]", as: stream}}
  - name: cv::cuda::Stream::operator=
    effects: [set: {target: "this[0]", value: arg0}, set: {target: result, value: this}]
  - name: cv::cuda::Stream::Null
    effects: [set: {target: "null_stream[0]", value: 0}, set: {target: result, value: null_stream}]
  - name: [cv::cuda::StreamAccessor::getStream, cv::cuda::StreamAccessor::wrapStream, cv::cuda::wrapStream]
    effects: {set: {target: result, value: arg0}}
  - name: cv::cuda::Stream::operator cast
    effects: {set: {target: result, value: "this[0] != 0"}}
  - name: cv::cuda::Stream::cudaPtr
    effects: {set: {target: result, value: "this[0]"}}
  - name: cv::cuda::Stream::waitForCompletion
    effects: {host-wait: {stream: "this[0]"}}
  - name: cv::cuda::Stream::queryIfComplete
    effects: {query: {stream: "this[0]"}}
  - name: cv::cuda::Stream::waitEvent
    effects: {wait: {stream: "this[0]", event: "arg0[0]"}}
  - name: cv::cuda::Event::Event
    parameters: [cv::cuda::Event]
    effects: {set: {target: "this[0]", value: "arg0[0]"}}
  - name: cv::cuda::Event::Event
    effects: {create: {out: "this[0]", as: event}}
  - name: cv::cuda::Event::record
    effects: {record: {event: "this[0]", stream: arg0}}
  - name: cv::cuda::Event::waitForCompletion
    effects: {host-wait: {event: "this[0]"}}
  - name: cv::cuda::Event::queryIfComplete
    effects: {query: {event: "this[0]"}}
  - name: cv::cuda::EventAccessor::getEvent
    effects: {set: {target: result, value: "arg0[0]"}}
  - name: [cv::cuda::Stream::~Stream, cv::cuda::Event::~Event, cv::cuda::GpuMat::defaultAllocator]
    effects: []

  # Images
  - name: cv::cuda::GpuMat::GpuMat
    parameters: [pointer]
    effects: {set: {target: this->data, value: 0}}
  - name: cv::cuda::GpuMat::GpuMat
    parameters: [cv::cuda::GpuMat]
    effects: {set: {target: this->data, value: arg0.data}}
  - name: cv::cuda::GpuMat::GpuMat
    parameters: [integer, integer, integer, cv::cuda::GpuMat::Allocator]
    effects: {allocate: {out: this->data, memory: device}}
  - name: cv::cuda::GpuMat::GpuMat
    parameters: [cv::Size_, integer, cv::cuda::GpuMat::Allocator]
    effects: {allocate: {out: this->data, memory: device}}
  - name: cv::cuda::GpuMat::GpuMat
    effects: {set: {target: this->data, value: data}}
  - name: cv::cuda::GpuMat::create
    effects: {allocate: {when: is_empty(this), out: this->data, memory: device}}
  # The last reference frees the memory, which waits for the device.
  - name: [cv::cuda::GpuMat::~GpuMat, cv::cuda::GpuMat::release]
    effects: [host-wait: {when: "!is_empty(this)", always: true}, set: {target: this->data, value: 0}]
  - name: cv::_InputArray::getGpuMat
    effects: {set: {target: result.data, value: "this[0]"}}
  # To a PtrStep or a PtrStepSz.
  - name: cv::cuda::GpuMat::operator cast
    effects: {set: {target: result.data, value: this->data}}
  - name: cv::cuda::GpuMat::ptr
    effects: {set: {target: result, value: this->data + arg0 * this->step}}
  - name: [cv::cuda::GpuMat::size, cv::cuda::GpuMat::type, cv::cuda::GpuMat::depth, cv::cuda::GpuMat::channels,
           cv::cuda::GpuMat::elemSize*, cv::cuda::GpuMat::empty, cv::cuda::GpuMat::isContinuous]
    effects: []
  - name: cv::_InputArray::_InputArray
    parameters: [cv::cuda::GpuMat]
    effects: [set: {target: "this[0]", value: arg0.data}, set: {target: this->obj, value: "&arg0"}]
  - name: [cv::_OutputArray::_OutputArray, cv::_InputOutputArray::_InputOutputArray]
    parameters: [cv::cuda::GpuMat]
    effects:
      - allocate: {when: is_empty(arg0), out: arg0.data, memory: device}
      - set: {target: "this[0]", value: arg0.data}
      - set: {target: this->obj, value: "&arg0"}
  - name: [cv::_InputArray::~_InputArray, cv::_OutputArray::~_OutputArray,
           cv::_InputOutputArray::~_InputOutputArray]
    effects: []

  # Work. A copy with the host's memory, which is seldom pinned, may wait for its stream.
  - name: cv::cuda::GpuMat::upload
    parameters: ["*", cv::cuda::Stream]
    effects:
      - allocate: {when: is_empty(this), out: this->data, memory: device}
      - enqueue: {stream: arg1, writes: this->data}
  - name: cv::cuda::GpuMat::download
    parameters: ["*", cv::cuda::Stream]
    effects: [enqueue: {stream: arg1, reads: this->data}, host-wait: {stream: arg1, always: true}]
  - name: cv::cuda::GpuMat::download
    effects: [enqueue: {stream: 0, reads: this->data}, host-wait: {stream: 0}]
  - name: cv::cuda::GpuMat::setTo
    effects:
      - enqueue: {stream: stream, writes: this->data, inputs: mask}
      - host-wait: {when: blocks, always: true}
      - set: {target: result, value: this}
  - name: [cv::cuda::GpuMat::copyTo, cv::cuda::GpuMat::convertTo]
    effects:
      - enqueue: {stream: stream, reads: this->data, inputs: mask, outputs: dst}
      - host-wait: {when: blocks, always: true}
  - name: cv::cuda::*
    header: [cudaarithm.hpp, cudawarping.hpp, cudaimgproc.hpp, cudafilters.hpp]
    effects:
      - enqueue: {stream: stream, inputs: [src*, mask], outputs: dst*}
      - host-wait: {when: blocks, always: true}
