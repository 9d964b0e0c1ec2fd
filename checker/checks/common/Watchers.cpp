// Keeps each run's findings apart, since a run may be repeated or discarded.

#include "checks/common/Watchers.h"

#include "checks/common/Duplicates.h"
#include "checks/coverage/Census.h"
#include "cuda/order/History.h"

namespace streamtidy {

llvm::ArrayRef<const Check *> registeredChecks() {
  static const Check *const Checks[] = {
#define CHECK(Name) &Name##Check,
#include "checks/Checks.def"
#undef CHECK
  };
  return Checks;
}

void Watchers::attend(engine::Context &context, engine::RunId run, uint8_t topics) {
  reports.erase(run);
  Report &report = reports.try_emplace(run, Report{source}).first->second;
  if (census)
    context.add<engine::History>();
  for (const Check *check : registeredChecks())
    if (check->watch && (topics & check->topic))
      check->watch(context, report);
  if (census && topics != engine::Leaks)
    census->attend(context, run);
}

bool Watchers::hasOrderingFindings(engine::RunId run) const {
  return reports.contains(run) && llvm::any_of(reports.at(run).findings, [](const Finding &found) {
           return found.check != AcquireCheck.info.name;
         });
}

std::vector<Finding> Watchers::findings() const {
  std::vector<Finding> all;
  for (const Report &report : llvm::make_second_range(reports))
    llvm::append_range(all, report.findings);
  return all;
}

void keepReported(std::vector<Finding> &findings, const AnalysisOptions &options) {
  llvm::erase_if(findings,
                 [&](const Finding &finding) { return !options.checks.contains(finding.check); });
  removeDuplicates(findings, registeredChecks());
}

} // namespace streamtidy
