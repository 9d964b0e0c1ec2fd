// A fork and a join often stand in other methods than the work, so only a stream that was created
// in view is judged, and only if nothing at all orders it.

#include "checks/python/SideStreams.h"

#include "checks/Check.h"
#include "checks/common/Wording.h"
#include "cuda/capture/Captures.h"
#include "cuda/effects/Operands.h"
#include "cuda/order/Streams.h"
#include "symex/Paths.h"

namespace streamtidy {

using namespace engine;

bool SideStreams::isPrivate(Value stream) const {
  return llvm::StringRef(values.traits(stream).name).contains("._");
}

bool SideStreams::isOwnSideStream(Value stream) const {
  return values.kind(stream) == Kind::Object &&
         streamTraits(context, stream).blocking == Blocking::No &&
         !objects.of(stream).isHandedOut && (!objects.of(stream).hasEscaped || isPrivate(stream));
}

void SideStreams::beginEntry(State &state, ir::FunctionId function, bool isRootFunction) {
  const llvm::StringRef name = context.program.function(function).name;
  isRoot = isRootFunction;
  isPublic = isRoot || !name.substr(name.rfind('.') + 1).starts_with("_");
  born = values.watermark();
  Streams streams(context, state);
  callersWork = &streams.mark({{}, streams.legacy()});
}

void SideStreams::beforeEffect(State &state, const Call &call, const models::Effect &effect) {
  using enum models::Effect::Kind;
  if (effect.kind != Wait && effect.kind != HostWait && effect.kind != Record &&
      effect.kind != Query)
    return;
  Operands operands(context, state, call);
  const Value stream = operands.valueOr(effect, models::Key::Stream);
  (effect.kind == Wait ? forked : joined).insert(values.traits(stream).name);
  joined.insert(values.traits(operands.valueOr(effect, models::Key::ForStream)).name);
  waitsForDevice |= effect.kind == HostWait && !effect.find(models::Key::Event) &&
                    values.kind(stream) != Kind::Object;
}

void SideStreams::onEnqueue(State &state, const engine::Operation &operation,
                            llvm::ArrayRef<Touch> touches) {
  const Value stream = *operation.stream;
  // Only with PyTorch is it the custom that the caller's work is on the current stream.
  if (!runtime.definitions.isUsualArray(runtime.definitions.arrayClass))
    return;
  if (!callersWork || !isRoot || Captures(context, state).isActive() || !isOwnSideStream(stream) ||
      !objects.hasClass(stream, python::StreamClass) ||
      runtime.arrays.wasOrdered(*callersWork, stream) ||
      llvm::none_of(state.of<Order>().pending,
                    [&](const Access &access) { return access.use == callersWork; }))
    return;
  for (const Touch &touch : touches) {
    Value source = touch.footprint.buffer;
    while (const std::optional<Value> owner = objects.ownerOf(source))
      source = *owner;
    if (values.traits(source).isParameter && source >= born && touch.mode != Mode::Free)
      suspects.push_back({{operation, touch}, true, stream >= born});
  }
}

void SideStreams::endEntry(States &exits) {
  python::Arrays &arrays = runtime.arrays;
  callersWork = nullptr;
  for (State &state : exits) {
    const Value current = Streams(context, state).legacy();
    const python::Arrays::Pin pin(arrays, {state.returned});
    std::optional<llvm::DenseSet<uint32_t>> alive;
    for (const Access &access : state.of<Order>().pending) {
      const Use &use = *access.use;
      const auto product =
          llvm::find_if(arrays.products, [&](const auto &each) { return each.marker == &use; });
      // What unseen code did counts only on a stream that nothing can name.
      const bool isProduct =
          product != arrays.products.end() && values.traits(*use.stream).name.empty();
      if (!isPublic || (use.mode != Mode::Write && !isProduct) || use.capture ||
          !isOwnSideStream(*use.stream) || llvm::is_contained(access.followers, current) ||
          arrays.wasOrdered(use, current))
        continue;
      if (!alive)
        alive = arrays.reachAll(state);
      const Value written = use.mode == Mode::Write ? use.footprint.buffer : product->result;
      const auto isAlive = [&](Value value) {
        return alive->contains(value.id) || values.kind(value) != Kind::Object;
      };
      Value owner = written;
      while (const std::optional<Value> outer = objects.ownerOf(owner))
        owner = *outer;
      const bool isSeen = alive->contains(owner.id) || objects.asName(owner);
      const bool isLost = llvm::none_of(access.followers, isAlive);
      // Every later collective waits for one whose handle was dropped, and a caller may rely on
      // that.
      const bool isCollective = !objects.hasClass(*use.stream, python::StreamClass);
      if (isSeen &&
          (isLost || (isRoot && use.mode == Mode::Write && access.followers.size() == 1)) &&
          (!isCollective || (isLost && isRoot)) &&
          (use.mode != Mode::Write || objects.isArray(written)) &&
          witness(context, state, access.guard))
        // An object's stream was made to outlive the call, whatever this caller does with the
        // object.
        suspects.push_back(
            {use, false,
             isLost && !llvm::StringRef(values.traits(*use.stream).name).contains('.')});
    }
  }
}

void SideStreams::report(std::vector<Finding> &findings) {

  std::set<std::pair<Value, bool>> reported;
  for (const auto &[use, isFork, isBeyondOthers] : suspects) {
    const Value stream = *use.stream;

    const llvm::StringRef name = values.traits(stream).name;
    const bool isOrderedElsewhere =
        waitsForDevice ||
        (isFork ? forked.contains(name) : !isPrivate(stream) || joined.contains(name));
    const python::Object &buffer = objects.of(use.footprint.buffer);
    if (!isOwnSideStream(stream) || (!isBeyondOthers && isOrderedElsewhere) ||
        (isFork && (!objects.isArray(use.footprint.buffer) || buffer.mayBeOnHost)) ||
        !reported.emplace(stream, isFork).second)
      continue;
    FindingBuilder builder(context, SideWorkCheck.info.name, use.site, use.site.frame);
    const std::string side = describeStream(context, use);
    if (const Site origin = values.traits(stream).origin; origin.isValid())
      builder.note(origin, "the stream is created here");
    builder.note(use.site,
                 isFork ? "make it wait for the current stream first"
                        : "make the current stream wait for it, or hand the caller an event");
    findings.push_back(builder.finish(
        isFork ? describeBuffer(context, use) + " comes from the caller, and is used on " + side +
                     ", which never waits for the current stream"
               : (use.mode == Mode::Write ? describeBuffer(context, use) + " is written"
                                          : describeCall(context, use.site) + " works") +
                     " on " + side + ", which nothing waits for"));
  }
}

} // namespace streamtidy
