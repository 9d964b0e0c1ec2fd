// Reports the host reading, overwriting or giving up memory that enqueued work still uses.
//
// Only a host wait protects the host: a stream that waits for an event does not. Memory that may be
// pageable is left to StrictMode, because the driver is done with it when the copy call returns.

#include "checks/Checks.h"
#include "checks/RaceWording.h"

namespace streamtidy {

Finding reportHostAccess(const engine::Context &context, const engine::Race &race) {
  FindingBuilder builder(context, HostAccessCheck, race.later.site, race.earlier.site.frame);
  explainRace(builder, context, race);
  const bool leavesScope =
      race.later.mode == engine::Mode::Free &&
      context.values.traits(race.later.footprint.buffer).space == engine::Space::Stack;
  const std::string what = leavesScope
                               ? " goes out of scope"
                               : (" is " + pastParticiple(race.later.mode) + " by the host").str();
  return builder.finish(RaceNames(context, race).buffer + what + whileStillRunning(context, race));
}

} // namespace streamtidy
