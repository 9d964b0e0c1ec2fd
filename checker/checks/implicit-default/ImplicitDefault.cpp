// Reports work that goes to the default stream because a function left its stream out.
//
// The caller orders its own work on the stream that it passes, and the default stream does not wait
// for a non-blocking one. Silent on work between host waits, and on a default stream that is named.

#include "analysis/Interface.h"
#include "checks/Check.h"
#include "checks/common/RaceWording.h"
#include "checks/drawing/Drawing.h"
#include "checks/fixes/PassStream.h"
#include "cuda/capture/Captures.h"
#include "cuda/contract/Contract.h"
#include "cuda/effects/Operands.h"
#include "cuda/order/Launchers.h"
#include "cuda/order/Streams.h"
#include "symex/Paths.h"
#include "symex/Reach.h"

namespace streamtidy {
namespace {

using engine::Contract;
using engine::Site;
using engine::State;

constexpr llvm::StringLiteral Name = "stream-implicit-default";

/// Work on the default stream that may lack an order with the caller's. It is judged at the return,
/// when the function has shown which streams it has.
struct Stray {
  Site omission;
  engine::Use use;
  bool overtakesEarlierWork = false;
  State path;
};

/// Follows asynchronous work whose buffers are unknown, or were since given to unseen code.
struct Trail {
  const engine::Use *marker = nullptr;
  Site omission;
  engine::Use use;
  bool followsWait = false;
  bool mayBeWaitedFor = false;
};

/// A buffer of work on the default stream, or of an unseen launcher on the caller's. No race shows
/// between the two, since the launcher's accesses are unknown.
struct Claim {
  const engine::Use *marker = nullptr;
  engine::Use use;
  Site omission; ///< Invalid on the caller's stream.
};

class ImplicitDefaults : public Watcher {
public:
  ImplicitDefaults(engine::Context &context, Report &report)
      : Watcher(context, report), contract(*engine::Machine::of(context).contract) {}

  void enter(State &state, const engine::Call &call, engine::FrameId frame) override {
    const ir::Argument *given = frame > 0 ? streamArgumentAt(call.site) : nullptr;
    if (given && !given->isDefault && isDefault(state, call, *given))
      givenDefault.insert(frame);
  }

  void beforeEffect(State &, const engine::Call &call, const models::Effect &effect) override {
    const bool takesPolicy =
        effect.kind == models::Effect::Kind::Enqueue || effect.kind == models::Effect::Kind::Launch;
    modelled = takesPolicy ? &call : nullptr;
  }
  void afterEffect(State &, const engine::Call &, const models::Effect &) override {
    modelled = nullptr;
  }

  void onEnqueue(State &state, const engine::Operation &work,
                 llvm::ArrayRef<engine::Touch> touches) override {
    if (contract.roleOf(*work.stream) != Contract::Role::Default ||
        llvm::any_of(touches, [](const engine::Touch &touch) { return touch.isByOperator; }))
      return;
    const Site omission = omissionFor(work.site);
    if (!omission.isValid())
      return;
    const auto *shared = llvm::find_if(touches, [&](const engine::Touch &touch) {
      return isShared(touch, omission) && contract.isUnfenced(state, *work.stream, touch.guard);
    });
    if (shared != touches.end())
      return note(state, omission, {work, *shared}, true);
    for (const engine::Touch &touch : touches)
      claim(state, {work, touch}, omission);
    if (work.site.instruction->opcode == ir::Opcode::Launch)
      launched = {work, touches.empty() ? engine::Touch{} : touches.front()};
    else if (modelled)
      follow(state, *modelled, {work, touches.empty() ? engine::Touch{} : touches.front()});
    else if (!touches.empty() && streamArgumentAt(omission))
      leaveTrail(state, omission, {work, touches.back()});
  }

  void launch(State &state, engine::Interpreter &, engine::Value,
              const engine::Call &call) override {
    if (const std::optional<engine::Use> use = std::exchange(launched, {}))
      follow(state, call, *use);
  }

  /// Between a wait and code such as `download(result)`, the work may well be fenced.
  bool withhold(State &, const engine::Unseen &unseen, const engine::Reach &) override {
    const engine::Call &call = unseen.call;
    if (!unseen.onlyReads && !streamArgumentAt(call.site) &&
        !(call.callee && call.callee->isSystem))
      for (Trail &trail : trails)
        trail.mayBeWaitedFor |= trail.followsWait;
    return false;
  }

  /// A callee that takes a stream works on it, whether or not its body is in view.
  void afterUnseen(State &state, const engine::Unseen &unseen) override {
    const engine::Call &call = unseen.call;
    const ir::Argument *given = context.detachedSince ? nullptr : streamArgumentAt(call.site);
    if (given && !state.hasFailed && isLauncher(context, state, unseen))
      claimBuffers(state, call, *given);
    if (!given || state.hasFailed || unseen.mayWait || contract.hasWaited(state) ||
        !concernsMemory(call) || !isDefault(state, call, *given))
      return;
    if (const Site omission = omissionFor(call.site); omission.isValid())
      note(state, omission, {{call.site}}, true);
  }

  void exit(engine::States &exits, const engine::Return &left) override {
    if (left.frame != 0 || contract.nameOfStreamInUse().empty())
      return;
    for (State &state : exits)
      for (const engine::Access &access : state.of<engine::Order>().pending)
        if (contract.roleOf(*access.use->stream) == Contract::Role::Default)
          noteIfUnjoined(state, access);
    for (Stray &stray : strays)
      if (contract.holdsForCreatedStream(stray.path, stray.use.guard))
        add(stray);
  }

private:
  void note(const State &state, Site omission, const engine::Use &use, bool overtakesEarlierWork) {
    constexpr unsigned MostPaths = 4;
    if (++paths[omission.instruction] <= MostPaths)
      strays.push_back({omission, use, overtakesEarlierWork, state});
  }

  void claimBuffers(State &state, const engine::Call &call, const ir::Argument &given) {
    engine::Operands operands(context, state, call);
    const engine::Value handle = operands.argument(&given - call.details->arguments.data());
    if (contract.roleOf(handle) != Contract::Role::Callers)
      return;
    const engine::Operation work{call.site, engine::Streams(context, state).timeline(handle)};
    for (const size_t index : llvm::seq(call.arguments.size()))
      if (const ir::TypeId type = call.argumentType(index); context.program.isBuffer(type))
        claim(state,
              {work,
               {engine::Footprint::whole(values.base(operands.argument(index))),
                context.program.pointee(type).isConst ? engine::Mode::Read : engine::Mode::Write,
                call.argumentText(index)}},
              {});
  }

  void claim(State &state, const engine::Use &use, Site omission) {
    constexpr size_t MostClaims = 64;
    const engine::Value buffer = use.footprint.buffer;
    if (contract.nameOfStreamInUse().empty() || use.isOnHost || buffer == engine::Value{} ||
        values.is(buffer, engine::Vague) || engine::Captures(context, state).isActive() ||
        (use.mode != engine::Mode::Read && use.mode != engine::Mode::Write))
      return;
    engine::Streams streams(context, state);
    for (const Claim &earlier : claims)
      if (earlier.use.footprint.buffer == buffer &&
          earlier.omission.isValid() != omission.isValid() &&
          (earlier.use.mode == engine::Mode::Write || use.mode == engine::Mode::Write))
        if (const engine::Access *access = pendingMarker(state, earlier);
            access && !streams.isFollowedBy(*access, *use.stream) &&
            contract.holdsForCreatedStream(state, access->guard))
          return omission.isValid() ? note(state, omission, use, true)
                                    : note(state, earlier.omission, earlier.use, false);
    if (claims.size() == MostClaims)
      return context.concede("more buffers are not compared with those of unseen launchers", 1);
    claims.push_back({&streams.mark(use), use, omission});
  }

  static const engine::Access *pendingMarker(const State &state, const Claim &claim) {
    const auto &pending = state.of<engine::Order>().pending;
    const auto found = std::ranges::find(pending, claim.marker, &engine::Access::use);
    return found == pending.end() ? nullptr : &*found;
  }

  /// A functor or an iterator hides what the work touches, but not what it is given.
  void follow(State &state, const engine::Call &call, engine::Use use) {
    const Site omission = omissionFor(use.site);
    engine::Reach given(context, state);
    for (const size_t index : llvm::seq(call.arguments.size()))
      if (isMemory(call.argumentType(index)))
        given.add(settle(context, state, call.arguments[index]));
    const bool isGivenCallersMemory = llvm::any_of(given.atoms(), [&](engine::Value atom) {
      return contract.isOnCallersMemory({engine::Footprint::whole(atom), engine::Mode::Read});
    });
    if (isGivenCallersMemory && contract.isUnfenced(state, *use.stream, {}))
      note(state, omission, {{use.site, use.stream}}, true);
    else if (use.mode != engine::Mode::None || llvm::any_of(given.atoms(), [&](engine::Value atom) {
               return values.traits(atom).space != engine::Space::Stack;
             }))
      leaveTrail(state, omission, use);
  }

  void leaveTrail(State &state, Site omission, const engine::Use &use) {
    if (!engine::Captures(context, state).isActive())
      trails.push_back(
          {&engine::Streams(context, state).mark(use), omission, use, contract.hasWaited(state)});
  }

  void noteIfUnjoined(State &state, const engine::Access &access) {
    const engine::Use &use = *access.use;
    const auto trail =
        llvm::find_if(trails, [&](const Trail &each) { return each.marker == &use; });
    if (trail != trails.end()) {
      if (!trail->mayBeWaitedFor && access.followers.size() == 1 &&
          contract.isUnjoined(state, access))
        note(state, trail->omission, trail->use, false);
    } else if (!use.isByOperator && contract.isOnCallersMemory(use)) {
      if (const Site omission = omissionFor(use.site);
          omission.isValid() && contract.isUnjoined(state, access))
        note(state, omission, use, false);
    }
  }

  const ir::Argument *streamArgumentAt(Site site) const {
    const ir::Opcode opcode = site.isValid() ? site.instruction->opcode : ir::Opcode::Unknown;
    if (opcode != ir::Opcode::Call && opcode != ir::Opcode::Launch)
      return nullptr;
    return context.program.interface().streamArgument(
        context.functionAt(site.frame).callSites[site.instruction->index], opcode);
  }

  /// A blocking `cudaMemcpy` into a member may be set-up that precedes all other use. A call that
  /// could have taken the stream has no such excuse.
  bool isShared(const engine::Touch &touch, Site omission) const {
    return contract.isOnCallersMemory(touch) ||
           (contract.isOnObjectsMemory(touch) &&
            (touch.mode == engine::Mode::Read || streamArgumentAt(omission)));
  }

  bool isDefault(State &state, const engine::Call &call, const ir::Argument &given) {
    if (!call.details)
      return false;
    const engine::Value stream =
        engine::Operands(context, state, call).argument(&given - call.details->arguments.data());
    const Contract::Role role = contract.roleOf(stream);
    // As in `stream_view stream = default_stream()`.
    const bool isUnrelated =
        given.isDefault && role == Contract::Role::Unknown && !values.is(stream, engine::Vague);
    return role == Contract::Role::Default || isUnrelated || values.asConstant(stream);
  }

  bool isMemory(ir::TypeId type) const {
    const engine::Program &program = context.program;
    return (program.isAddress(type) || program.type(type).isAggregate()) &&
           !program.isHandle(type) && !program.interface().isStreamOrWrapper(type);
  }

  /// A null first argument asks for a size, as in CUB.
  bool concernsMemory(const engine::Call &call) const {
    const engine::Program &program = context.program;
    const auto arguments = llvm::seq<size_t>(call.hasThis(), call.arguments.size());
    if (!arguments.empty() && program.isBuffer(call.argumentType(call.hasThis())) &&
        call.arguments[call.hasThis()] == engine::Value{})
      return false;
    return isMemory(call.resultType) || llvm::any_of(arguments, [&](size_t index) {
             return isMemory(call.argumentType(index));
           });
  }

  /// The `0` of `k<<<grid, block, 0, 0>>>`, in a function that neither uses its stream nor waits.
  bool isPlaceholder(const ir::Argument &stream, Site site) const {
    return site.frame == 0 &&
           llvm::is_contained({"0", "NULL", "nullptr"}, llvm::StringRef(stream.text)) &&
           !(context.program.info(context.invocations[0].function).summary & engine::Waits) &&
           context.program.interface().ignoresItsStream(context.functionAt(0));
  }

  /// The call that left the stream out; invalid if the default stream was named.
  Site omissionFor(Site work) const {
    const ir::Argument *named = streamArgumentAt(work);
    bool isNamed = named && !isPlaceholder(*named, work);
    for (Site site = work; site.isValid(); site = context.invocations[site.frame].call) {
      if (const ir::Argument *given = streamArgumentAt(site); given && given->isDefault)
        return site;
      isNamed |= givenDefault.contains(site.frame);
    }
    return isNamed ? Site{} : work;
  }

  void add(const Stray &stray) {
    const auto &[omission, use, overtakesEarlierWork, path] = stray;
    const std::string &stream = contract.nameOfStreamInUse();
    FindingBuilder builder(context, Name, omission, omission.frame);
    if (use.site != omission)
      builder.noteOperation(use.site,
                            "the work is enqueued here by " + describeCall(context, use.site));
    const std::string memory =
        use.mode == engine::Mode::None ? "its memory" : describeBuffer(context, use, 0);
    builder.draw(drawContract(context, use, overtakesEarlierWork));
    builder.noteAtEntry(overtakesEarlierWork ? "a caller that is still using " + memory + " on " +
                                                   stream + " is not waited for"
                                             : "a caller that goes on to use " + memory + " on " +
                                                   stream + " does not wait for this work");
    builder.note(
        builder.anchor(),
        streamArgumentAt(omission)
            ? "pass the stream"
            : "use the form that takes a stream, or give the stream to its policy or handle");
    if (Finding *added =
            report.add(builder.finish(describeCall(context, builder.anchor()) +
                                      " works on the default stream, not on " + stream)))
      added->fix = passStreamFix(
          context.program, context.invocations[builder.anchor().frame].function, report.source);
  }

  Contract &contract;
  const engine::Call *modelled = nullptr; ///< The library call whose work is being enqueued.
  std::optional<engine::Use> launched;
  std::vector<Stray> strays;
  llvm::DenseMap<const ir::Instruction *, unsigned> paths;
  std::vector<Trail> trails;
  std::vector<Claim> claims;
  llvm::DenseSet<engine::FrameId> givenDefault; ///< Their callers named the default stream.
};

void watchOmissions(engine::Context &context, Report &report) {
  if (engine::Machine::of(context).contract)
    context.add<ImplicitDefaults>(report);
}

} // namespace

const Check ImplicitDefaultCheck{
    .info = {Name, "A function has a stream, yet its work goes to the default stream."},
    .watch = watchOmissions,
    .topic = engine::OmittedStreams,
    .yields = true,
    .repetition = "so does this call"};

} // namespace streamtidy
