// What branches, failures, returns and unseen calls do to running captures.

#include "cuda/Listener.h"
#include "cuda/capture/Captures.h"
#include "cuda/effects/Operands.h"
#include "cuda/order/Streams.h"
#include "symex/Paths.h"
#include "symex/Reach.h"

namespace streamtidy::engine {
namespace {

auto &running(auto &state) { return state.template of<RunningCaptures>().all; }

} // namespace

bool CaptureDomain::has(const State &state, Concern concern) const {
  if (concern == Concern::Exception)
    return !state.isUnwinding && llvm::any_of(running(state), [](const Capture &capture) {
      return !capture.isAssumed && !capture.isDoubted;
    });
  return concern == Concern::ErrorPath && !running(state).empty();
}

bool CaptureDomain::canMerge(const State &a, const State &b) const {
  return llvm::equal(running(a), running(b),
                     [](const Capture &x, const Capture &y) { return x.isSameAs(y); });
}

void CaptureDomain::fork(State &state, Value condition) {
  const auto isNamedForCapture = [&](Value atom) {
    const Kind kind = values.kind(atom);
    return (kind == Kind::Symbol || kind == Kind::Initial || kind == Kind::Apply) &&
           context.program.isNamed(context.fields.nameOf(atom), "capture");
  };
  if (has(state, Concern::ErrorPath) && values.findAtom(condition, isNamedForCapture))
    Captures(context, state).doubt();
}

void CaptureDomain::fail(State &state, Value status) {
  llvm::erase_if(running(state), [&](const Capture &capture) { return capture.status == status; });
}

void CaptureDomain::enter(State &state, const Call &call, FrameId frame) {
  // What another thread may do during a capture depends on the mode of both.
  if (call.callee->kind == ir::Function::Kind::Thread)
    Captures(context, state).doubt();
  const models::Effect *effect = context.program.info(call.calleeId).duringCapture;
  if (!effect || !running(state).empty() || context.detachedSince)
    return;
  Operands operands(context, state, call);
  const models::Expression anyStream{.kind = models::Expression::Kind::AnyStream};
  const models::Expression *given = effect->find(models::Key::Stream);
  if (!given && operands.argumentIndex(anyStream))
    given = &anyStream;
  Streams streams(context, state);
  const Value stream = streams.timeline(given ? operands.value(*given) : values.fresh());
  if (streams.isLegacy(stream))
    return;
  Captures(context, state)
      .assume({{frame, &call.callee->blocks.front().instructions.front()}, stream},
              operands.valueOr(*effect, models::Key::Mode));
}

void CaptureDomain::exit(States &exits, const Return &left) {
  const FrameId frame = left.frame;
  if (llvm::none_of(exits, [&](const State &state) { return has(state, Concern::ErrorPath); }))
    return;
  for (State &state : exits)
    for (const Capture &capture : std::vector(running(state)))
      if (capture.isAssumed && capture.begin.site.frame == frame &&
          context.invocations[frame].call.isValid())
        Captures(context, state).abandon(capture.id);
  const auto runs = [](const State &state, Value id) {
    return llvm::any_of(running(state), [&](const Capture &capture) { return capture.id == id; });
  };
  const bool isEntry = !context.invocations[frame].call.isValid();
  for (State &state : exits) {
    for (Capture &capture : running(state)) {
      if (capture.isAssumed || capture.isDoubted || capture.begin.site.frame < frame)
        continue;
      // A path that falls to the same `return` without ending is a capture that spans calls.
      const bool isSkipped =
          endedIds.contains(capture.id.id) && llvm::any_of(exits, [&](const State &other) {
            return !runs(other, capture.id) && !other.isUnwinding &&
                   (state.hasFailed || state.isUnwinding ||
                    other.exit.instruction != state.exit.instruction);
          });
      if (isSkipped && !capture.skippedEnd.isValid() && context.functionAt(frame).name != "main")
        capture.skippedEnd = state.isUnwinding ? state.exception.thrown : state.exit;
      // Until the entry point is left, a caller may still end it.
      if (isEntry && capture.skippedEnd.isValid() &&
          !restsOnGuess(context, state.constraints, capture.id) && witness(context, state, {}))
        notify(context, &Listener::onCaptureViolation,
               CaptureViolation{CaptureViolation::Kind::EndSkipped, capture, capture.skippedEnd});
    }
  }
}

bool CaptureDomain::withhold(State &state, const Unseen &unseen, const Reach &reach) {
  // The callee may have recorded any event that it can name.
  Storage storage(context, state);
  for (const auto &[event, record] : Machine::of(context).order.lastRecords)
    if (const Value flag = storage.hidden("recorded outside", {event});
        state.memory.find(flag) && reach.contains(event))
      storage.discard(flag);
  const Call &call = unseen.call;
  Captures captures(context, state);
  if (!call.callee || !call.callee->isSystem || !reach.atoms().empty())
    captures.reviveEvents();
  const bool mayEnd = call.callee && call.callee->hasBody() &&
                      (context.program.info(call.calleeId).summary & Waits);
  if (!captures.isActive() ||
      !(mayEnd || context.program.isNamed(unqualified(call.name), "capture")))
    return false;
  context.concede("an unseen callee may end the capture", 1);
  captures.doubt();
  return true;
}

} // namespace streamtidy::engine
