// Reports what invalidates a stream capture, leaves it running, or leaves work out of its graph.
//
// The illegal call is usually several calls below the beginning, in code that works when nothing is
// being captured. Silent behind a capture query or flag, and on what relaxed mode allows.

#include "checks/Check.h"
#include "checks/common/Wording.h"
#include "cuda/capture/Captures.h"

namespace streamtidy {
namespace {

constexpr llvm::StringLiteral Name = "stream-capture-violation";

using Kind = engine::CaptureViolation::Kind;

struct Wording {
  std::string problem;
  std::string repair;
};

Wording word(const engine::Context &context, const engine::CaptureViolation &violation) {
  const std::string call = describeCall(context, violation.site);
  const std::string stream = describeStream(context, violation.capture.begin);
  const std::string during = " while " + stream + " is being captured";
  const std::string avoid =
      context.runOperation
          ? "move it out of the capture, or skip it while the stream is capturing"
          : "move it out of the capture, or skip it when 'cudaStreamIsCapturing' says so";
  switch (violation.kind) {
  case Kind::OnCapturedStream:
    return {call + " is called on a capturing stream, which invalidates the capture", avoid};
  case Kind::OnCapturedEvent:
    return {call + " is called on a captured event, which invalidates the capture", avoid};
  case Kind::OnEventOfEndedCapture:
    return {call + " fails, because its event was last recorded in a capture that has ended",
            "record the event again outside the capture, or record it with "
            "'cudaEventRecordExternal' so that the graph does"};
  case Kind::WholeDevice:
    return {call + " waits for the whole device" + during + ", which invalidates the capture",
            avoid};
  case Kind::UnsafeInMode:
    return {call + " is called" + during + ", which invalidates the capture",
            "move it out of the capture, or allow it with 'cudaStreamCaptureModeRelaxed'"};
  case Kind::LegacyStream:
    return {call + " uses the default stream" + during +
                ", which invalidates the capture of a blocking stream",
            "use the asynchronous form on the capturing stream, or move it out of the capture"};
  case Kind::OutsideGraph:
    return {call + " uses " + describeBuffer(context, *violation.use) + " on the default stream" +
                during + ", so it runs once, now, and is not part of the graph",
            "enqueue it on the capturing stream, or move it out of the capture"};
  case Kind::ForeignEvent:
    return {call + " makes a capturing stream wait for an event from outside its capture, which "
                   "invalidates the capture",
            "wait before the capture begins, or pass 'cudaEventWaitExternal'"};
  case Kind::ForeignFree:
    return {call + " fails" + during + ", because the memory was allocated outside the graph",
            "free it after the capture ends"};
  case Kind::BeginOnLegacy:
    return {"a capture cannot begin on the default stream",
            "capture a created stream, or 'cudaStreamPerThread'"};
  case Kind::BeginTwice:
    return {call + " is called on a stream that is already being captured",
            "end the first capture before this one begins"};
  case Kind::EndOnFork:
    return {"the capture of " + stream + " is ended on another stream",
            "end it on the stream that began it"};
  case Kind::Unjoined:
    return {"the capture of " + stream + " ends while work on " +
                describeStream(context, *violation.use) + " has not been joined",
            "record an event after that work, and make " + stream + " wait for it before the end"};
  case Kind::EndSkipped:
    return {"the function is left" + during + ", although another path ends the capture",
            "end the capture on every exit, for example from a scope guard"};
  }
  return {};
}

Finding reportCaptureViolation(const engine::Context &context,
                               const engine::CaptureViolation &violation) {
  const engine::Capture &capture = violation.capture;
  FindingBuilder builder(context, Name, violation.site, capture.begin.site.frame);
  const Wording wording = word(context, violation);
  builder.noteMain(violation.kind == Kind::EndSkipped
                       ? "it is left here"
                       : describeCall(context, violation.site) + " is called here");
  if (capture.isAssumed && !engine::Machine::of(context).assumption)
    builder.note(capture.begin.site, "a model says that " +
                                         quoted(context.functionAt(capture.begin.site.frame).name) +
                                         " runs during a capture");
  else if (!capture.isAssumed && violation.kind != Kind::BeginOnLegacy)
    builder.noteOperation(capture.begin.site, "the capture begins here");
  if (violation.use)
    builder.noteOperation(violation.use->site, violation.kind == Kind::Unjoined
                                                   ? "this work is not joined"
                                                   : "the graph uses the buffer here");
  builder.note(builder.anchor(), wording.repair);
  return builder.finish(wording.problem);
}

class Violations : public Watcher {
public:
  using Watcher::Watcher;

  void onCaptureViolation(const engine::CaptureViolation &violation) override {
    // Every check after the beginning may skip the end, and one repair covers them all.
    if (violation.kind != Kind::EndSkipped ||
        leftRunning.insert(violation.capture.begin.site.instruction).second)
      report.add(reportCaptureViolation(context, violation));
  }

private:
  llvm::DenseSet<const ir::Instruction *> leftRunning;
};

} // namespace

const Check CaptureCheck{
    .info = {Name, "A call invalidates a stream capture, or a capture is not ended."},
    .watch = watchWith<Violations>,
    .topic = engine::CaptureRules};

} // namespace streamtidy
