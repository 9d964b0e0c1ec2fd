// An event can be recorded only on a stream of its own context. Only contexts that the path itself
// created or retained are compared.

#include "checks/common/Wording.h"
#include "checks/device/DeviceMismatch.h"
#include "cuda/effects/Operands.h"
#include "cuda/order/Streams.h"
#include "symex/Paths.h"

namespace streamtidy {
namespace {

using engine::State;
using engine::Value;
using EffectKind = models::Effect::Kind;
using models::Key;

struct CurrentContext {
  Value handle; ///< Null if it is not known.
};

bool setsContext(const models::Effect &effect) {
  const models::Expression *target = effect.find(Key::Target);
  return effect.kind == EffectKind::Set && target->kind == models::Expression::Kind::State &&
         target->name == "context";
}

class Contexts : public Watcher {
public:
  using Watcher::Watcher;

  void merge(engine::Join &, State &mine, const State &theirs) override {
    if (!devices.empty() && mine.of<CurrentContext>().handle != theirs.of<CurrentContext>().handle)
      forget(mine);
  }
  void forget(State &state) override {
    if (!devices.empty())
      state.of<CurrentContext>() = {};
  }
  bool withhold(State &state, const engine::Unseen &unseen, const engine::Reach &) override {
    if (!unseen.call.callee || !unseen.call.callee->isSystem)
      forget(state);
    return false;
  }

  void afterEffect(State &state, const engine::Call &call, const models::Effect &effect) override {
    const auto operand = [&](Key key) {
      return settle(context, state, engine::Operands(context, state, call).valueOr(effect, key));
    };
    if (effect.kind == EffectKind::Create && effect.word(Key::As) == "context")
      devices[operand(Key::Out)] = std::nullopt;
    else if (effect.kind == EffectKind::Create && effect.word(Key::As) == "primary context")
      devices[operand(Key::Out)] = operand(Key::Handle);
    else if (devices.empty())
      return;
    else if (effect.kind == EffectKind::SetDevice)
      forget(state);
    else if (setsContext(effect))
      state.of<CurrentContext>().handle = resolve(operand(Key::Target));
    else if (effect.kind == EffectKind::Create && state.of<CurrentContext>().handle != Value{})
      noteOrigin(operand(Key::Out), {state.of<CurrentContext>().handle, call.site});
    else if (effect.kind == EffectKind::Record && !context.detachedSince && !state.hasFailed)
      checkRecord(state, operand(Key::Event), {call.site, operand(Key::Stream)});
  }

private:
  struct Origin {
    Value context;
    engine::Site site;
  };

  void noteOrigin(Value handle, Origin origin) {
    made[handle] = origin;
    answers[values.named(engine::Kind::Apply, "context_of", {handle})] = origin.context;
  }

  Value resolve(Value handle) const {
    if (const auto answer = answers.find(handle); answer != answers.end())
      return answer->second;
    return devices.contains(handle) ? handle : Value{};
  }

  /// Retaining one device's primary context twice gives one context.
  bool differ(State &state, Value a, Value b) {
    const std::optional<Value> first = devices.at(a);
    const std::optional<Value> second = devices.at(b);
    return a != b &&
           (!first || !second ||
            (first != second && engine::Streams(context, state).areOtherDevices(*first, *second)));
  }

  void checkRecord(State &state, Value event, const engine::Operation &work) {
    const auto eventOrigin = made.find(event);
    const auto streamOrigin = made.find(*work.stream);
    if (eventOrigin == made.end() || streamOrigin == made.end() ||
        !differ(state, eventOrigin->second.context, streamOrigin->second.context) ||
        !witness(context, state, {}))
      return;
    const std::string name = context.fields.nameOf(event);
    FindingBuilder builder(context, MismatchName, work.site, eventOrigin->second.site.frame);
    builder.noteMain("it is recorded here");
    builder.noteOperation(eventOrigin->second.site, "the event is created here");
    builder.noteOperation(streamOrigin->second.site,
                          "the stream is created here, while another context is current");
    builder.note(builder.anchor(),
                 "create the event while the stream's context is the current one");
    report.add(builder.finish((name.empty() ? "an event" : "event " + quoted(name)) +
                              " is recorded on " + describeStream(context, work) +
                              ", which belongs to another context"));
  }

  std::map<Value, std::optional<Value>> devices; ///< By context; only a primary one has a device.
  std::map<Value, Value> answers;                ///< What cuStreamGetCtx gives, to its context.
  std::map<Value, Origin> made;
};

} // namespace

void watchContexts(engine::Context &context, Report &report) { context.add<Contexts>(report); }

} // namespace streamtidy
