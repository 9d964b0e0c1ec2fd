// Graphs that are built node by node, changed, or tied to other streams by events.
//
// RUN: %streamtidy %s | FileCheck %s --implicit-check-not=warning:

#include "Inputs/streams.cuh"

struct Graph {
  Graph() { cudaGraphCreate(&handle, 0); }
  void addFill(float *buf) {
    void *arguments[] = {&buf};
    cudaKernelNodeParams params{(void *)fill, dim3(1), dim3(N), 0, arguments};
    cudaGraphAddKernelNode(&node, handle, nullptr, 0, &params);
  }
  cudaGraph_t handle;
  cudaGraphNode_t node;
};

static void launch(cudaGraph_t graph, cudaStream_t stream) {
  cudaGraphExec_t executable;
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, stream);
}

void kernel_node_races(float *buf) {
  Streams s;
  Graph graph;
  graph.addFill(buf);
  launch(graph.handle, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}
void adding_a_node_runs_nothing(float *buf) {
  Streams s;
  Graph graph;
  graph.addFill(buf);
  fill<<<1, N, 0, s.b>>>(buf);
  launch(graph.handle, s.b);
}
void node_of_another_path(float *buf, bool isInGraph) {
  Streams s;
  Graph graph;
  if (isInGraph)
    graph.addFill(buf);
  launch(graph.handle, s.a);
  if (!isInGraph)
    fill<<<1, N, 0, s.b>>>(buf);
}
void node_gets_other_parameters(float *buf, const cudaKernelNodeParams *other) {
  Streams s;
  Graph graph;
  graph.addFill(buf);
  cudaGraphKernelNodeSetParams(graph.node, other);
  launch(graph.handle, s.a);
  fill<<<1, N, 0, s.b>>>(buf);
}
void clone_holds_the_work(float *buf) {
  Streams s;
  Graph graph;
  graph.addFill(buf);
  cudaGraph_t clone;
  cudaGraphClone(&clone, graph.handle);
  launch(clone, s.a);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.b'
  fill<<<1, N, 0, s.b>>>(buf);
}

float download(float *buf, bool waits) {
  Streams s;
  Graph graph;
  float *host = pinnedFloats();
  cudaGraphAddMemcpyNode1D(&graph.node, graph.handle, nullptr, 0, host, buf, Bytes, ToHost);
  launch(graph.handle, s.a);
  if (waits) {
    cudaStreamSynchronize(s.a);
    return host[1];
  }
  // CHECK: :[[@LINE+1]]:{{.*}} warning: {{.*}} [stream-unsynchronized-host-access]
  return host[0];
}

void event_nodes_order_both_sides(float *buf) {
  Streams s;
  Graph graph;
  cudaGraphAddEventWaitNode(&graph.node, graph.handle, nullptr, 0, s.ready);
  graph.addFill(buf);
  cudaGraphAddEventRecordNode(&graph.node, graph.handle, nullptr, 0, s.done);
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.ready, s.a);
  launch(graph.handle, s.b);
  cudaStreamWaitEvent(s.c, s.done);
  fill<<<1, N, 0, s.c>>>(buf);
}

static cudaGraph_t captureBetweenEvents(const Streams &s, float *buf) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(s.b, Global);
  cudaStreamWaitEvent(s.b, s.ready, cudaEventWaitExternal);
  fill<<<1, N, 0, s.b>>>(buf);
  cudaEventRecordWithFlags(s.done, s.b, cudaEventRecordExternal);
  cudaStreamEndCapture(s.b, &graph);
  return graph;
}
void external_events_order_both_sides(float *buf) {
  Streams s;
  const cudaGraph_t graph = captureBetweenEvents(s, buf);
  fill<<<1, N, 0, s.a>>>(buf);
  cudaEventRecord(s.ready, s.a);
  launch(graph, s.b);
  cudaStreamWaitEvent(s.c, s.done);
  fill<<<1, N, 0, s.c>>>(buf);
}
void wait_comes_before_the_launch_records(float *buf) {
  Streams s;
  const cudaGraph_t graph = captureBetweenEvents(s, buf);
  cudaStreamWaitEvent(s.c, s.done);
  launch(graph, s.b);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.c'
  fill<<<1, N, 0, s.c>>>(buf);
}
void child_graph_keeps_its_events(float *buf) {
  Streams s;
  Graph parent;
  cudaGraphAddChildGraphNode(&parent.node, parent.handle, nullptr, 0, captureBetweenEvents(s, buf));
  launch(parent.handle, s.b);
  cudaStreamWaitEvent(s.c, s.done);
  fill<<<1, N, 0, s.c>>>(buf);
  // CHECK: :[[@LINE+1]]:3: warning: 'buf' is written on stream 's.a'
  fill<<<1, N, 0, s.a>>>(buf);
}
