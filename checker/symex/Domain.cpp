// What ties a domain to its context.

#include "symex/Context.h"

namespace streamtidy::engine {

unsigned newSlot() {
  static unsigned count = 0;
  return count++;
}

Domain::Domain(Context &context) : context(context), values(context.values) {}

void Context::concede(llvm::StringLiteral reason, size_t hidden) const {
  Site site = running;
  if (!site.isValid())
    return;
  while (!isUserCode(functionAt(site.frame)) && invocations[site.frame].call.isValid())
    site = invocations[site.frame].call;
  program.concede(reason, invocations[site.frame].function, site.instruction, hidden);
}

size_t Context::countTracked(const State &state) const {
  size_t count = 0;
  for (const auto &domain : domains)
    count += domain->countTracked(state);
  return count;
}

} // namespace streamtidy::engine
