// Runs the checks in the command's jobs.

#pragma once

#include "driver/cache/Inputs.h"
#include "driver/project/Settings.h"
#include "driver/run/Outcome.h"

namespace streamtidy::driver {

class Analyzer {
public:
  /// Call it before the jobs start, so that they share the models and a mistake is reported once.
  llvm::Error prepare(const Settings &settings);

  /// `sources` are the files as they were parsed. One that has changed since is not read.
  Outcome run(const ir::Module &module, const Settings &settings, const Inputs &sources,
              unsigned threads = 1) const;
  const models::ModelSet &modelsFor(const Settings &settings) const {
    return modelsByFiles.at(settings.modelFiles);
  }

private:
  std::map<Strings, models::ModelSet> modelsByFiles;
};

} // namespace streamtidy::driver
