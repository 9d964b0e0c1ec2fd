// The notes of a race.

#include "checks/common/RaceWording.h"

#include "checks/common/Naming.h"
#include "checks/drawing/Drawing.h"

namespace streamtidy {
namespace {

using engine::Mode;
using engine::NearMiss;

void explainNearMiss(FindingBuilder &builder, const engine::Race &race, const RaceNames &names) {
  const NearMiss &miss = race.nearMiss;
  if (!miss.wait.isValid() ||
      (miss.waiter && race.later.stream && miss.waiter != race.later.stream))
    return;
  const std::string use = noun(race.earlier.mode).str();
  switch (miss.reason) {
  case NearMiss::Reason::RecordedEarlier:
    builder.note(miss.wait, "this wait does not cover the " + use);
    builder.note(miss.record, "its event was recorded here, before the " + use);
    return;
  case NearMiss::Reason::RecordedElsewhere:
    builder.note(miss.wait, "this wait does not cover the " + use);
    builder.note(miss.record, "its event was recorded here, not on " + names.earlier);
    return;
  case NearMiss::Reason::NeverRecorded:
    builder.note(miss.wait, "this wait does nothing, since its event has not been recorded yet");
    return;
  case NearMiss::Reason::OtherStream:
    builder.note(miss.wait, "this waits for other work, not for " + names.earlier);
    return;
  case NearMiss::Reason::None:
    return;
  }
}

void explainDefaultStream(FindingBuilder &builder, const engine::Context &context,
                          const engine::Race &race, const RaceNames &names) {
  if (!race.later.stream || context.runOperation)
    return;
  const engine::StreamTraits earlier = streamTraits(context, *race.earlier.stream);
  const engine::StreamTraits later = streamTraits(context, *race.later.stream);
  const bool isEarlierLegacy = earlier.blocking == engine::Blocking::Legacy;
  if (isEarlierLegacy == (later.blocking == engine::Blocking::Legacy))
    return;
  const engine::StreamTraits &other = isEarlierLegacy ? later : earlier;
  const engine::Site origin =
      context.values.traits(*(isEarlierLegacy ? race.later : race.earlier).stream).origin;
  const std::string &name = isEarlierLegacy ? names.later : names.earlier;
  if (other.blocking == engine::Blocking::Either)
    builder.note(builder.anchor(),
                 name + " may be non-blocking, and then it is not ordered with the default stream");
  else if (other.blocking == engine::Blocking::No)
    builder.note(origin.isValid() ? origin : builder.anchor(),
                 name + " is non-blocking, so it is not ordered with the default stream");
}

std::string byCall(const engine::Context &context, engine::Site site) {
  const std::string call = describeCall(context, site);
  return call.empty() ? "" : " by " + call;
}

} // namespace

RaceNames::RaceNames(const engine::Context &context, const engine::Race &race) {
  const engine::FrameId frame =
      commonFrame(context, race.earlier.site.frame, race.later.site.frame);
  const bool isNamedLater = !race.later.text.empty() || race.earlier.text.empty();
  buffer = describeBuffer(context, isNamedLater ? race.later : race.earlier, frame);
  if (!isNamedLater && race.earlier.site.frame != frame && !race.later.stream)
    if (const std::string written = nameOfHostAccess(context, race.later.site, frame);
        !written.empty())
      buffer = quoted(written);
  earlier = describeStream(context, race.earlier, frame);
  later = race.later.stream ? describeStream(context, race.later, frame) : "the host";
  if (earlier != later)
    return;
  // One helper was called with two streams, so go back to where each was made.
  earlier = describeStream(context, {.stream = race.earlier.stream});
  later = describeStream(context, {.stream = race.later.stream});
  if (earlier == later)
    earlier = later == "the default stream" ? "another device's default stream" : "another stream";
}

llvm::StringRef pastParticiple(Mode mode) {
  switch (mode) {
  case Mode::Read:
    return "read";
  case Mode::Atomic:
    return "updated";
  case Mode::Allocate:
    return "allocated";
  case Mode::Free:
    return "freed";
  default:
    return "written";
  }
}

llvm::StringRef noun(Mode mode) {
  switch (mode) {
  case Mode::Read:
    return "read";
  case Mode::Atomic:
    return "update";
  case Mode::Allocate:
    return "allocation";
  case Mode::Free:
    return "free";
  default:
    return "write";
  }
}

std::string whileStillRunning(const engine::Context &context, const engine::Race &race) {
  const Mode mode = race.earlier.mode;
  const llvm::StringRef article = mode == Mode::Allocate ? "its "
                                  : mode == Mode::Atomic ? "an "
                                                         : "a ";
  return (" while " + article + noun(mode) + " on " + RaceNames(context, race).earlier +
          " may still be running")
      .str();
}

void explainRace(FindingBuilder &builder, const engine::Context &context,
                 const engine::Race &race) {
  const RaceNames names(context, race);
  const std::string use = noun(race.earlier.mode).str();
  builder.draw(drawRace(context, race));
  builder.noteMain("it is " + pastParticiple(race.later.mode) + " here" +
                   byCall(context, race.later.site));
  if (race.later.capturedAt.isValid())
    builder.note(race.later.capturedAt, "the graph holds this " + noun(race.later.mode));
  const engine::Site first = builder.leadingTo(race.earlier.site);
  const bool isRepeated =
      race.later.mode != Mode::Free && first.frame == builder.anchor().frame &&
      first.instruction->location.line > builder.anchor().instruction->location.line;
  builder.noteOperation(race.earlier.site, "the earlier " + use + " is enqueued on " +
                                               names.earlier + " here" +
                                               byCall(context, race.earlier.site) +
                                               (isRepeated ? ", in an earlier iteration" : ""));
  if (race.earlier.capturedAt.isValid())
    builder.note(race.earlier.capturedAt, "the graph holds this " + use);
  explainNearMiss(builder, race, names);
  explainDefaultStream(builder, context, race, names);
  if (race.later.stream)
    builder.note(builder.anchor(), "record an event on " + names.earlier + " after that " + use +
                                       ", and make " + names.later + " wait for it first");
  else
    builder.note(builder.anchor(), "synchronize " + names.earlier +
                                       ", or an event recorded after that " + use + ", first");
}

} // namespace streamtidy
