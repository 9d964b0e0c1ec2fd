// Reports an event that is recorded on another device's stream, a kernel that is launched on one,
// and an operator that does not switch to its tensors' device although it expects others.
// Contexts.cpp has the rule for the driver API.
//
// Silent on waits and copies across devices, which CUDA allows, and wherever unseen code may have
// set the device.

#include "checks/device/DeviceMismatch.h"

#include "analysis/Interface.h"
#include "checks/common/Wording.h"
#include "cuda/contract/Contract.h"
#include "cuda/effects/Operands.h"
#include "cuda/order/Streams.h"
#include "symex/Paths.h"

namespace streamtidy {
namespace {

using engine::Site;
using engine::State;
using engine::Value;
using EffectKind = models::Effect::Kind;
using models::Key;

struct Switches {
  bool isDoubted = false; ///< Unseen code has run since the last one.
  bool hasAny = false;
};

class Devices : public Watcher {
public:
  using Watcher::Watcher;

  void merge(engine::Join &, State &mine, const State &theirs) override {
    mine.of<Switches>().isDoubted |= theirs.of<Switches>().isDoubted;
    mine.of<Switches>().hasAny |= theirs.of<Switches>().hasAny;
  }

  bool withhold(State &state, const engine::Unseen &unseen, const engine::Reach &) override {
    const ir::Function *callee = unseen.call.callee;
    if (!callee || !(callee->isSystem || context.program.isLogger(*callee)) ||
        context.program.isNamed(unseen.call.name, "device-guard"))
      state.of<Switches>().isDoubted = true;
    return false;
  }

  void afterEffect(State &state, const engine::Call &call, const models::Effect &effect) override {
    const auto operand = [&](Key key) {
      return engine::Operands(context, state, call).valueOr(effect, key);
    };
    if (context.detachedSince || state.hasFailed)
      return;
    if (effect.kind == EffectKind::SetDevice)
      state.of<Switches>() = {.isDoubted = !effect.find(Key::Device), .hasAny = true};
    else if (effect.kind == EffectKind::Create && !state.of<Switches>().isDoubted)
      made[operand(Key::Out)] = {engine::Streams(context, state).currentDevice(), call.site};
    else if (effect.kind == EffectKind::Record)
      checkRecord(state, call, operand(Key::Event), {call.site, operand(Key::Stream)});
    else if (effect.kind == EffectKind::Launch)
      checkLaunch(state, {call.site, operand(Key::Stream)});
  }

  void onEnqueue(State &state, const engine::Operation &work,
                 llvm::ArrayRef<engine::Touch>) override {
    if (work.site.instruction->opcode == ir::Opcode::Launch)
      checkLaunch(state, work);
  }

private:
  struct Origin {
    Value device;
    Site site;
  };

  /// Code that switches to a device from a variable does not take it to be the current one.
  bool differ(State &state, Value a, Value b) {
    const Value inherited = initialValue(values, engine::Storage(context, state).hidden("device"));
    if (b == inherited)
      std::swap(a, b);
    if (a == b || values.is(a, engine::Vague) || values.is(b, engine::Vague) ||
        values[a].choiceCount > 0 || values[b].choiceCount > 0 ||
        state.constraints.truth(values, values.subtract(a, b)) == false)
      return false;
    // A thread starts on device 0.
    const bool isOther = a == inherited ? state.constraints.exactly(values, b) != 0
                                        : engine::Streams(context, state).areOtherDevices(a, b);
    return isOther && witness(context, state, {});
  }

  void checkRecord(State &state, const engine::Call &call, Value event,
                   const engine::Operation &work) {
    const auto eventOrigin = made.find(event);
    const auto streamOrigin = made.find(*work.stream);
    if (eventOrigin == made.end() || streamOrigin == made.end() ||
        !differ(state, eventOrigin->second.device, streamOrigin->second.device))
      return;
    const std::string name = context.fields.nameOf(event);
    FindingBuilder builder(context, MismatchName, call.site, eventOrigin->second.site.frame);
    builder.noteMain("it is recorded here");
    builder.noteOperation(eventOrigin->second.site, "the event is created here, under " +
                                                        describe(eventOrigin->second.device));
    builder.noteOperation(streamOrigin->second.site, "the stream is created here, under " +
                                                         describe(streamOrigin->second.device));
    builder.note(builder.anchor(), "create the event while the stream's device is the current one");
    report.add(builder.finish((name.empty() ? "an event" : "event " + quoted(name)) +
                              " is recorded on " + describeStream(context, work) +
                              ", which belongs to another device"));
  }

  void checkLaunch(State &state, const engine::Operation &work) {
    if (state.of<Switches>().isDoubted)
      return;
    const Value current = engine::Streams(context, state).currentDevice();
    const auto origin = made.find(*work.stream);
    if (origin == made.end())
      return checkOperator(state, work);
    if (!differ(state, origin->second.device, current))
      return;
    FindingBuilder builder(context, MismatchName, work.site, origin->second.site.frame);
    builder.noteMain("it is launched here");
    builder.noteOperation(origin->second.site,
                          "the stream is created here, under " + describe(origin->second.device));
    builder.note(builder.anchor(), "make the stream's device the current one first");
    report.add(builder.finish(describeCall(context, work.site) + " is launched on " +
                              describeStream(context, work) + ", which does not belong to " +
                              describe(current)));
  }

  bool takesTensor(const ir::Function &function) const {
    return llvm::any_of(function.parameters, [&](const ir::Parameter &parameter) {
      return context.program.isTensor(parameter.type);
    });
  }

  /// Another operator of the file that sets a guard.
  const ir::Function *guardedSibling(const ir::Function &entry) const {
    for (auto [id, sibling] : llvm::enumerate(context.program.module.functions)) {
      if (sibling.location.file != entry.location.file || !takesTensor(sibling) ||
          !context.program.interface().isExported(id))
        continue;
      bool setsDevice = false;
      forEachInstruction(sibling, [&](const ir::Instruction &call) {
        const ir::FunctionId callee = directCallee(call);
        const models::FunctionModel *model =
            callee == ir::None ? nullptr : context.program.info(callee).model;
        setsDevice |= model && model->has(EffectKind::SetDevice);
      });
      if (setsDevice && &sibling != &entry)
        return &sibling;
    }
    return nullptr;
  }

  /// `getCurrentCUDAStream(x.get_device())` expects tensors on other devices, and sets none.
  bool asksForStreamOfDevice(const ir::Function &entry) const {
    bool asks = false;
    forEachInstruction(entry, [&](const ir::Instruction &call) {
      const ir::FunctionId callee = directCallee(call);
      if (callee == ir::None || !context.program.info(callee).model ||
          !(context.program.info(callee).summary & engine::AsksForStream))
        return;
      const auto &given = entry.callSites[call.index].arguments;
      asks |= given.size() == 1 && !given.front().isDefault &&
              call.operands[1].kind == ir::Operand::Kind::Register;
    });
    return asks;
  }

  void checkOperator(State &state, const engine::Operation &work) {
    const ir::Function &entry = context.functionAt(0);
    if (!engine::Machine::of(context).contract || state.of<Switches>().hasAny ||
        !takesTensor(entry) || context.program.info(context.invocations[0].function).hasCaller ||
        work.stream != initialValue(values, engine::Storage(context, state).hidden("stream")))
      return;
    const ir::Function *sibling = guardedSibling(entry);
    if (!sibling && !context.isStrict && !asksForStreamOfDevice(entry))
      return;
    FindingBuilder builder(context, MismatchName, work.site, 0);
    builder.noteMain("it is launched here");
    builder.noteAtEntry("a caller may pass tensors that are not on the current device" +
                        (sibling ? ", which " + quoted(sibling->name) + " allows for" : ""));
    builder.note(builder.anchor(), "set a device guard from a tensor first");
    report.add(
        builder.finish(describeCall(context, work.site) +
                       " is launched on the current device, whichever device the tensors are on"));
  }

  std::string describe(Value device) const {
    if (const std::optional<int64_t> number = values.asConstant(device))
      return "device " + std::to_string(*number);
    if (device == initialValue(values, values.named(engine::Kind::Hidden, "device")))
      return "the caller's device";
    const std::string name = context.fields.nameOf(device);
    return name.empty() ? "a device that the program chose" : "device " + quoted(name);
  }

  std::map<Value, Origin> made;
};

void watchMismatches(engine::Context &context, Report &report) {
  context.add<Devices>(report);
  watchContexts(context, report);
}

} // namespace

const Check DeviceMismatchCheck{
    .info = {MismatchName,
             "An event or a stream is used with a device that it does not belong to."},
    .watch = watchMismatches,
    .topic = engine::Handles,
    .repetition = "the devices differ here too"};

} // namespace streamtidy
