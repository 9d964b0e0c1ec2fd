// Graphs, whether captured or built node by node. A node is a capture of one call.
//
// Edges are not kept. A launch waits for all of the graph's events first and records the others
// last, which orders at least what the real graph does.

#include "cuda/effects/ModelledCall.h"
#include "symex/Paths.h"

namespace streamtidy::engine {
namespace {

constexpr size_t MostNodeTouches = 128;

} // namespace

GraphContents *ModelledCall::contentsOf(Value graph) {
  const Value version = settle(context, state, storage.load(storage.hidden("contents", {graph})));
  const auto entry = context.captures.graphs.find(version);
  return entry == context.captures.graphs.end() ? nullptr : &entry->second;
}

/// Each change makes a new version, because other paths still hold the old one.
void ModelledCall::setContents(Value graph, GraphContents contents) {
  const Value version = values.fresh();
  context.captures.graphs[version] = std::move(contents);
  storage.store(storage.hidden("contents", {graph}), version);
}

void ModelledCall::endCapture() {
  std::optional<GraphContents> contents = captures.end(operation());
  if (!has(Key::Out))
    return;
  const Value graph = makeHandle(Space::Unknown);
  if (contents)
    setContents(graph, std::move(*contents));
  // After a failure the capture is usually invalid, and then no graph comes back.
  if (!state.hasFailed && has(Key::Release))
    context.resources.acquire(state, {graph, graph, status, call.site, "graph",
                                      effect.word(Key::Release), text(Key::Out)});
  operands.assign(*effect.find(Key::Out), graph);
}

void ModelledCall::beginNode() {
  const Value stream = values.object(Space::Unknown);
  editStreamTraits(context, stream).blocking = Blocking::No;
  state.of<RunningCaptures>().all.push_back({.id = values.fresh(),
                                             .begin = {call.site, streams.timeline(stream)},
                                             .isRelaxed = true,
                                             .isDoubted = true,
                                             .streams = {stream}});
  operands.assign(*effect.find(Key::Out), stream);
}

void ModelledCall::endNode() {
  GraphContents contents = captures.end(operation()).value_or(GraphContents{});
  if (const GraphContents *before = contentsOf(value(Key::Graph))) {
    if (before->work.size() >= MostNodeTouches) {
      context.concede("a graph has too many nodes, and the later ones are left out", 1);
      contents.work.clear();
    }
    contents.work.insert(contents.work.begin(), before->work.begin(), before->work.end());
    llvm::append_range(contents.events.awaited, before->events.awaited);
    llvm::append_range(contents.events.recorded, before->events.recorded);
  }
  setContents(value(Key::Graph), std::move(contents));
}

void ModelledCall::changeGraph() {
  if (!has(Key::Graph)) {
    for (auto &[version, contents] : context.captures.graphs)
      contents.work.clear();
  } else if (const GraphContents *before = contentsOf(value(Key::Graph))) {
    setContents(value(Key::Graph), {.events = before->events});
  }
}

void ModelledCall::launchGraph() {
  const Operation work = operation();
  const Value executable = value(Key::Handle);
  // Launches of one executable follow each other.
  streams.link(executable, *work.stream);
  // A graph allocates its memory again at each launch, at the same addresses.
  llvm::erase_if(state.of<Order>().freed, [&](const Access &free) {
    const Value buffer = free.use->footprint.buffer;
    return values.kind(buffer) != Kind::Object || context.captures.graphMemory.contains(buffer.id);
  });
  const GraphContents unknown;
  const GraphContents *known = contentsOf(value(Key::Graph));
  const GraphContents &contents = known ? *known : unknown;
  for (const Value event : contents.events.awaited) {
    captures.noteWait(work, event, true);
    streams.wait(work, event);
  }
  streams.enqueue(work, contents.work);
  for (const Touch &touch : contents.work)
    noteWrittenOutOfView(context, state, touch, call.site);
  for (const Value event : contents.events.recorded) {
    captures.noteRecord(work, event, true);
    streams.record(work, event);
  }
  streams.link(*work.stream, executable);
}

} // namespace streamtidy::engine
