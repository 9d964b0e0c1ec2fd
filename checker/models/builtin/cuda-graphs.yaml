# Stream capture and graphs, in the runtime API and the driver API.
version: 1
functions:
  # Capture
  - name: [cudaStreamBeginCapture, cuStreamBeginCapture]
    effects: {begin-capture: {stream: arg0, mode: arg1}}
  - name: [cudaStreamBeginCaptureToGraph, cuStreamBeginCaptureToGraph]
    effects: {begin-capture: {stream: arg0, mode: arg5}}
  - name: cudaStreamEndCapture
    effects: {end-capture: {stream: arg0, out: "*arg1", release: cudaGraphDestroy}}
  - name: cuStreamEndCapture
    effects: {end-capture: {stream: arg0, out: "*arg1", release: cuGraphDestroy}}
  - name: [cudaStreamIsCapturing, cudaStreamGetCaptureInfo, cuStreamIsCapturing, cuStreamGetCaptureInfo]
    effects: {capture-status: {stream: arg0, out: "*arg1"}}
  - name: [cudaStreamUpdateCaptureDependencies, cuStreamUpdateCaptureDependencies]
    effects: {wait: {stream: arg0}}
  - name: [cudaThreadExchangeStreamCaptureMode, cuThreadExchangeStreamCaptureMode]
    effects: {exchange-capture-mode: {target: "*arg0"}}

  # Graphs
  - name: cudaGraphCreate
    effects: {create: {out: "*arg0", as: graph, release: cudaGraphDestroy}}
  - name: cudaGraphClone
    effects:
      - create: {out: "*arg0", as: graph, release: cudaGraphDestroy}
      - set: {target: "state(contents, *arg0)", value: "state(contents, arg1)"}
  - name: cuGraphCreate
    effects: {create: {out: "*arg0", as: graph, release: cuGraphDestroy}}
  - name: cuGraphClone
    effects:
      - create: {out: "*arg0", as: graph, release: cuGraphDestroy}
      - set: {target: "state(contents, *arg0)", value: "state(contents, arg1)"}
  - name: [cuGraphInstantiate, cuGraphInstantiateWithFlags, cuGraphInstantiateWithParams]
    effects:
      - create: {out: "*arg0", as: executable graph, release: cuGraphExecDestroy}
      - set: {target: "state(graph, *arg0)", value: arg1}
  - name: [cudaGraphInstantiate, cudaGraphInstantiateWithFlags, cudaGraphInstantiateWithParams]
    effects:
      - create: {out: "*arg0", as: executable graph, release: cudaGraphExecDestroy}
      - set: {target: "state(graph, *arg0)", value: arg1}
  - name: [cudaGraphExecUpdate, cuGraphExecUpdate]
    effects: {set: {target: "state(graph, arg0)", value: arg1}}
  - name: ["cudaGraphExec*SetParams*", "cuGraphExec*SetParams*", "cu*GraphNodeSetEnabled"]
    effects: {change-graph: {graph: "state(graph, arg0)"}}
  - name: [cudaGraphLaunch, cuGraphLaunch]
    effects:
      - unsafe-in-capture: {stream: arg1}
      - graph-launch: {handle: arg0, graph: "state(graph, arg0)", stream: arg1}
  - name: [cudaUserObjectCreate, cuUserObjectCreate]
    effects: {keep: {value: arg1}}

  # Nodes
  - name: cudaGraphAddKernelNode
    effects:
      - begin-node: {out: "state(node)"}
      - launch: {function: arg4->func, grid: arg4->gridDim, block: arg4->blockDim,
                 argument-array: arg4->kernelParams, stream: "state(node)"}
      - end-node: {stream: "state(node)", graph: arg1}
  - name: cuGraphAddKernelNode
    effects:
      - begin-node: {out: "state(node)"}
      - launch: {function: arg4->func, argument-array: arg4->kernelParams, stream: "state(node)"}
      - end-node: {stream: "state(node)", graph: arg1}
  - name: cudaGraphAddMemcpyNode1D
    effects:
      - begin-node: {out: "state(node)"}
      - copy: {to: arg4, from: arg5, bytes: arg6, direction: arg7, stream: "state(node)"}
      - end-node: {stream: "state(node)", graph: arg1}
  - name: cudaGraphAddMemcpyNode
    effects:
      - begin-node: {out: "state(node)"}
      - copy:
          to: arg4->dstArray + arg4->dstPtr.ptr + arg4->dstPos.x + arg4->dstPtr.pitch * (arg4->dstPos.y + arg4->dstPtr.ysize * arg4->dstPos.z)
          from: arg4->srcArray + arg4->srcPtr.ptr + arg4->srcPos.x + arg4->srcPtr.pitch * (arg4->srcPos.y + arg4->srcPtr.ysize * arg4->srcPos.z)
          bytes: arg4->extent.width
          stream: state(node)
      - end-node: {stream: "state(node)", graph: arg1}
  - name: [cudaGraphAddMemsetNode, cuGraphAddMemsetNode]
    effects:
      - begin-node: {out: "state(node)"}
      - fill: {to: arg4->dst, bytes: arg4->width * arg4->elementSize, stream: "state(node)"}
      - end-node: {stream: "state(node)", graph: arg1}
  - name: [cudaGraphAddHostNode, cuGraphAddHostNode]
    effects:
      - begin-node: {out: "state(node)"}
      - host-function: {function: arg4->fn, data: arg4->userData, stream: "state(node)"}
      - end-node: {stream: "state(node)", graph: arg1}
  - name: [cudaGraphAddEventRecordNode, cuGraphAddEventRecordNode]
    effects:
      - begin-node: {out: "state(node)"}
      - record: {event: arg4, external: 1, stream: "state(node)"}
      - end-node: {stream: "state(node)", graph: arg1}
  - name: [cudaGraphAddEventWaitNode, cuGraphAddEventWaitNode]
    effects:
      - begin-node: {out: "state(node)"}
      - wait: {event: arg4, external: 1, stream: "state(node)"}
      - end-node: {stream: "state(node)", graph: arg1}
  - name: [cudaGraphAddChildGraphNode, cuGraphAddChildGraphNode]
    effects:
      - begin-node: {out: "state(node)"}
      - graph-launch: {graph: arg4, handle: "state(node)", stream: "state(node)"}
      - end-node: {stream: "state(node)", graph: arg1}
  # A node does not tell which graph it is in.
  - name: ["cudaGraph*NodeSetParams*", "cuGraph*NodeSetParams*", cudaGraphDestroyNode, cuGraphDestroyNode]
    effects: change-graph
