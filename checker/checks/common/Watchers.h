// The checks that watch the engine's runs, as one audience.

#pragma once

#include "checks/Check.h"

namespace streamtidy {

struct Census;

/// Every watcher attends, so that no finding depends on which others are enabled.
class Watchers : public engine::Audience {
public:
  explicit Watchers(const SourceText &source, Census *census = nullptr)
      : source(source), census(census) {}

  const SourceText &source;

  void attend(engine::Context &context, engine::RunId run, uint8_t topics) override;
  void discard(engine::RunId run) override { reports.at(run).findings.clear(); }
  bool hasOrderingFindings(engine::RunId run) const override;
  /// Of all runs, with duplicates.
  std::vector<Finding> findings() const;

private:
  Census *census;
  std::map<engine::RunId, Report> reports;
};

llvm::ArrayRef<const Check *> registeredChecks();

/// Leaves one finding for each bug, of the enabled checks, in source order.
void keepReported(std::vector<Finding> &findings, const AnalysisOptions &options);

} // namespace streamtidy
