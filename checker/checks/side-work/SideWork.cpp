// Reports work on the caller's memory that runs on another stream, and does not follow the caller's
// stream or is not joined to it on return.
//
// Silent when the caller gets something to wait on: an event, the stream, or a method that joins.

#include "checks/side-work/SideWork.h"

#include "analysis/Interface.h"
#include "checks/common/RaceWording.h"
#include "checks/drawing/Drawing.h"
#include "cuda/capture/Captures.h"
#include "cuda/contract/Contract.h"
#include "cuda/effects/Operands.h"
#include "cuda/order/Streams.h"
#include "symex/Reach.h"

#include <set>

namespace streamtidy {
namespace {

using engine::Contract;
using engine::Site;
using engine::State;
using engine::Value;

class SideWork : public Watcher {
public:
  SideWork(engine::Context &context, Report &report)
      : Watcher(context, report), contract(*engine::Machine::of(context).contract) {}

  void onEnqueue(State &state, const engine::Operation &work,
                 llvm::ArrayRef<engine::Touch> touches) override {
    if (!isApart(state, *work.stream))
      return;
    for (const engine::Touch &touch : touches)
      if (contract.isOnCallersMemory(touch) && !isSetUp(state, touch) &&
          contract.isUnfenced(state, *work.stream, touch.guard))
        return reportUnfenced({work, touch}, pastParticiple(touch.mode));
  }

  /// A callee that takes a stream works on it, whether or not its body is in view.
  void afterUnseen(State &state, const engine::Unseen &unseen) override {
    const engine::Call &call = unseen.call;
    const engine::Program &program = context.program;
    const auto streams = llvm::to_vector(
        llvm::make_filter_range(llvm::seq(call.arguments.size()), [&](size_t index) {
          return program.interface().isStreamOrWrapper(call.argumentType(index));
        }));
    if (streams.size() != 1 || context.detachedSince || state.hasFailed || unseen.mayWait ||
        unseen.isSkipped)
      return;
    engine::Operands operands(context, state, call);
    const Value stream = operands.argument(streams.front());
    if (values[stream].choiceCount > 0 || !isApart(state, stream))
      return;
    for (const size_t index : llvm::seq(call.arguments.size())) {
      const ir::TypeId type = call.argumentType(index);
      const engine::Touch touch{engine::Footprint::whole(values.base(operands.argument(index))),
                                engine::Mode::Read, call.argumentText(index)};
      if ((program.isBuffer(type) || program.isPointerWrapper(type)) &&
          contract.isOnCallersMemory(touch) && contract.isUnfenced(state, stream, {}))
        return reportUnfenced({{call.site, stream, call.argumentText(streams.front())}, touch},
                              "used");
    }
  }

  /// As `getDefaultCUDAStream()`, where the caller's stream is the current one.
  void afterEffect(State &state, const engine::Call &call, const models::Effect &effect) override {
    asksForDefault |= effect.kind == models::Effect::Kind::Set && call.destination &&
                      contract.streamName() == "the current stream" &&
                      context.program.isStreamWrapper(call.resultType) &&
                      effect.find(models::Key::Value)->kind == models::Expression::Kind::Number &&
                      engine::Storage(context, state).load(*call.destination) == Value{};
  }

  /// What a destructor keeps is gone for the caller too: `~Lease() { pool.giveBack(stream); }`.
  void beforeEffect(State &state, const engine::Call &call, const models::Effect &effect) override {
    engine::Operands operands(context, state, call);
    if (effect.kind == models::Effect::Kind::Release)
      destructions[operands.valueOr(effect, models::Key::Handle)] = call.site;
    if (effect.kind != models::Effect::Kind::Keep || !call.callee ||
        call.callee->kind != ir::Function::Kind::Destructor)
      return;
    engine::Reach kept(context, state);
    kept.add(operands.valueOr(effect, models::Key::Value));
    for (const Value atom : kept.atoms()) {
      if (values.traits(atom).hasEscaped && !keptByDestructors.contains(atom))
        continue;
      destructions[atom] = call.site;
      keptByDestructors.insert(atom);
    }
  }

  /// An interface's `release(void *, stream)` promises to free in the order of that stream.
  void endLifetime(State &state, Site site, Value pointer, llvm::StringRef) override {
    const ir::Function &entry = context.functionAt(0);
    const Value base = values.base(pointer);
    const auto isUntyped = [&](const ir::Parameter &parameter) {
      return parameter.name == values.traits(base).name &&
             context.program.isBuffer(parameter.type) &&
             context.program.pointee(parameter.type).kind == ir::Type::Kind::Void;
    };
    if (contract.streamName().empty() || !values.traits(base).isParameter ||
        context.detachedSince || entry.overrides.empty() ||
        llvm::none_of(entry.parameters, isUntyped) ||
        !contract.isUnfenced(state, values.object(engine::Space::Unknown), {}))
      return;
    const std::string block = quoted(values.traits(base).name);
    FindingBuilder builder(context, SideWorkName, site, 0);
    builder.noteMain("it is freed here");
    builder.noteAtEntry("a caller may give " + block + " back while its work on " +
                        contract.streamName() + " still uses it");
    builder.note(builder.anchor(),
                 "synchronize the stream first, or free in the order of the stream");
    report.add(
        builder.finish(block + " is freed at once, without regard to " + contract.streamName()));
  }

  void exit(engine::States &exits, const engine::Return &left) override {
    if (left.frame != 0)
      return;
    for (State &state : exits)
      for (const engine::Access &access : llvm::reverse(state.of<engine::Order>().pending))
        if (((contract.isOnCallersMemory(*access.use) && isOnSideStream(*access.use)) ||
             isResultOnOwnStream(*access.use)) &&
            contract.isUnjoined(state, access) && !canCallerJoin(state, access, left))
          return reportUnjoined(state, *access.use);
  }

private:
  /// Then the caller may be the one that waits, and its own run shows whether it does.
  bool hasCallerInView() const {
    const auto isCalled = [&](ir::FunctionId id) { return context.program.info(id).hasCaller; };
    return isCalled(context.invocations[0].function) ||
           llvm::any_of(context.functionAt(0).overrides, isCalled);
  }

  /// Whether the stream cannot be the caller's, and only this function could make it follow that.
  bool isApart(State &state, Value stream) const {
    const Contract::Role role = contract.roleOf(stream);
    return !contract.streamName().empty() &&
           (role == Contract::Role::Own ? !hasCallerInView()
                                        : role == Contract::Role::Default && asksForDefault) &&
           !engine::Captures(context, state).holding(stream);
  }

  /// In `if (!link->connected) upload(link->key);` nothing has used the memory yet.
  bool isSetUp(const State &state, const engine::Touch &touch) const {
    const auto ownerOf = [&](Value member) {
      return values.kind(member) == engine::Kind::Initial ? values.base(values[member].operand(0))
                                                          : Value{};
    };
    const Value owner = ownerOf(touch.footprint.buffer);
    return touch.mode == engine::Mode::Write && owner != Value{} &&
           llvm::any_of(state.constraints.facts(), [&](const engine::Fact &fact) {
             return values
                 .findAtom(fact.form,
                           [&](Value flag) {
                             return ownerOf(flag) == owner &&
                                    state.constraints.exactly(values, flag) == 0;
                           })
                 .has_value();
           });
  }

  bool isOnSideStream(const engine::Use &use) const {
    const Value stream = *use.stream;
    const Contract::Role role = contract.roleOf(stream);
    // Without a stream of its own, the caller is taken to use the default stream.
    if (contract.streamName().empty())
      return role == Contract::Role::Own &&
             streamTraits(context, stream).blocking == engine::Blocking::No &&
             destructions.contains(stream);
    return role == Contract::Role::Own ||
           (role == Contract::Role::Unknown && contract.isForked(stream));
  }

  /// Not even the default stream orders the host, which is the next to use a download.
  bool isResultOnOwnStream(const engine::Use &use) const {
    return use.isDownload && use.isOnHost && contract.isFromArguments(use.footprint.buffer) &&
           contract.roleOf(*use.stream) == Contract::Role::Own && !hasCallerInView() &&
           !context.program.isNamed(context.functionAt(0).name, "asynchronous");
  }

  /// Such a method waits for its own result, and is no way to wait for another's.
  bool copiesAsynchronously(const ir::Function &method) const {
    const engine::Program &program = context.program;
    bool copies = false;
    forEachInstruction(method, [&](const ir::Instruction &call) {
      const ir::FunctionId callee = directCallee(call);
      const models::FunctionModel *model =
          callee == ir::None ? nullptr : program.info(callee).model;
      copies |= model && model->has(models::Effect::Kind::Copy) &&
                program.interface().streamArgument(method.callSites[call.index], call.opcode);
    });
    return copies && !program.isNamedLikeWait(method.name);
  }

  bool hasJoiningMethod(const engine::Use &use) const {
    const engine::Program &program = context.program;
    const ir::Function &entry = context.functionAt(0);
    const ir::TypeId object = entry.parameters[0].type;
    if (program.interface().hasUnseenMethods(object) ||
        program.interface().exposesStream(object, true))
      return true;
    const llvm::StringRef owner = llvm::StringRef(entry.name).rsplit("::").first;
    return llvm::any_of(llvm::enumerate(program.module.functions), [&](const auto &each) {
      const ir::Function &method = each.value();
      return method.name != entry.name && method.kind == ir::Function::Kind::Plain &&
             !method.isPrivate && llvm::StringRef(method.name).rsplit("::").first == owner &&
             (program.info(each.index()).summary & engine::Waits) &&
             !(use.isDownload && copiesAsynchronously(method));
    });
  }

  bool canCallerJoin(State &state, const engine::Access &access, const engine::Return &left) const {
    engine::Reach result(context, state);
    result.add(state.returned);
    result.add(left.destination.value_or(Value{}));
    engine::Reach object(context, state);
    object.add(contract.object().value_or(Value{}));
    return llvm::any_of(access.followers, [&](Value follower) {
      if (result.contains(follower) || contract.isFromArguments(follower) ||
          (values.traits(follower).hasEscaped && !keptByDestructors.contains(follower)))
        return true;
      if (destructions.contains(follower))
        return false;
      // What is kept outside the object may be waited for by any function.
      const bool isKeptElsewhere =
          llvm::any_of(state.memory.objects(), [&](const engine::Memory::Entry &holder) {
            return values.kind(holder.base) != engine::Kind::Hidden &&
                   !object.contains(holder.base) &&
                   llvm::any_of(*holder.cells,
                                [&](const engine::Cell &cell) { return cell.value == follower; });
          });
      if (isKeptElsewhere)
        return true;
      return object.contains(follower) ? hasJoiningMethod(*access.use)
                                       : values.kind(follower) != engine::Kind::Object;
    });
  }

  void reportUnfenced(const engine::Use &use, llvm::StringRef verb) {
    const std::string buffer = describeBuffer(context, use, 0);
    const std::string side = describeStream(context, use, 0);
    FindingBuilder builder(context, SideWorkName, use.site, 0);
    builder.noteMain("it is " + verb + " here by " + describeCall(context, use.site));
    builder.draw(drawContract(context, use, true));
    builder.noteAtEntry("a caller that is still using " + buffer + " on " + contract.streamName() +
                        " is not waited for");
    builder.note(builder.anchor(), "record an event on " + contract.streamName() + ", and make " +
                                       side + " wait for it first");
    report.add(builder.finish(buffer + " is " + verb + " on " + side + ", which does not follow " +
                              contract.streamName()));
  }

  void reportUnjoined(const State &state, const engine::Use &use) {
    const std::string buffer = describeBuffer(context, use, 0);
    const std::string side = describeStream(context, use, 0);
    const auto destruction = destructions.find(*use.stream);
    const bool isDestroyed = destruction != destructions.end();
    const bool hasStream = !contract.streamName().empty();
    const std::string callers = hasStream        ? contract.streamName()
                                : use.isDownload ? "the host"
                                                 : "any stream";
    FindingBuilder builder(context, SideWorkName, isDestroyed ? destruction->second : state.exit,
                           0);
    builder.noteOperation(use.site, "the " + noun(use.mode) + " is enqueued here by " +
                                        describeCall(context, use.site));
    builder.draw(drawContract(context, use, false));
    builder.noteAtEntry("a caller that goes on to use " + buffer + " on " + callers +
                        " does not wait for it");
    builder.note(builder.anchor(), !hasStream ? "synchronize " + side + " first"
                                              : "record an event on " + side + ", and make " +
                                                    callers + " wait for it before returning");
    report.add(builder.finish((isDestroyed ? side + " is destroyed" : "the function returns") +
                              " while " + buffer + " may still be " + pastParticiple(use.mode) +
                              " on " + (isDestroyed ? "it" : side) +
                              ", and the caller has nothing to wait for"));
  }

  Contract &contract;
  bool asksForDefault = false;
  std::map<Value, Site> destructions; ///< On any path.
  std::set<Value> keptByDestructors;
};

void watchSideWork(engine::Context &context, Report &report) {
  if (!engine::Machine::of(context).contract)
    return;
  context.add<SideWork>(report);
  watchPromises(context, report);
  watchHandovers(context, report);
}

} // namespace

const Check SideWorkCheck{
    .info = {SideWorkName, "Work on the caller's memory is not ordered with the caller's stream."},
    .watch = watchSideWork,
    .topic = engine::Contracts,
    .yields = true,
    .repetition = "more of this function's work is not ordered with its caller here"};

} // namespace streamtidy
