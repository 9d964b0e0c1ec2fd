// Reports two accesses to one buffer, at least one a write or its allocation, that nothing orders.
//
// Streams run independently until an event, a host wait or the legacy default stream connects
// them. Silent when the ranges may be disjoint, or when unseen code may have ordered them.

#include "checks/Checks.h"
#include "checks/RaceWording.h"

namespace streamtidy {

Finding reportBufferUse(const engine::Context &context, const engine::Race &race) {
  FindingBuilder builder(context, BufferUseCheck, race.later.site, race.earlier.site.frame);
  explainRace(builder, context, race);
  const RaceNames names(context, race);
  return builder.finish(names.buffer + " is " + pastParticiple(race.later.mode) + " on " +
                        names.later + whileStillRunning(context, race));
}

} // namespace streamtidy
