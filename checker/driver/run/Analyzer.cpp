// Runs the checks in the command's jobs.

#include "driver/run/Analyzer.h"

#include "checks/python/Analysis.h"
#include "ir/Dynamic.h"

#include <mutex>

namespace streamtidy::driver {

llvm::Error Analyzer::prepare(const Settings &settings) {
  if (modelsByFiles.contains(settings.modelFiles))
    return llvm::Error::success();
  auto models = models::ModelSet::load(settings.modelFiles);
  if (!models)
    return models.takeError();
  modelsByFiles.emplace(settings.modelFiles, std::move(*models));
  return llvm::Error::success();
}

/// See Outcome::parameterLists.
static std::map<std::string, std::string> judgeParameterLists(const ir::Module &module,
                                                              const models::ModelSet &models) {
  std::map<std::string, std::string> verdicts;
  for (const ir::Function &function : module.functions) {
    const models::ModelSet::Match match = models.find(module, function);
    if (match.model && match.isUsers)
      verdicts[match.model->position] = "";
    else if (match.otherOverload)
      verdicts.try_emplace(match.otherOverload->position, function.name);
  }
  return verdicts;
}

Outcome Analyzer::run(const ir::Module &module, const Settings &settings, const Inputs &sources,
                      unsigned threads) const {
  const models::ModelSet &models = modelsByFiles.at(settings.modelFiles);
  Outcome outcome;
  llvm::StringMap<std::optional<std::string>> texts;
  std::mutex mutex;
  const auto readSource = [&](llvm::StringRef path) {
    const std::scoped_lock lock(mutex);
    auto [entry, isNew] = texts.try_emplace(path);
    std::optional<std::string> &text = entry->second;
    if (const auto parsed = sources.find(path.str()); isNew && parsed != sources.end()) {
      text = readFile(path);
      if (!text || hashContents(*text) != parsed->second) {
        text.reset();
        outcome.changedFiles.push_back(path.str());
      }
    }
    return text ? std::optional<llvm::StringRef>(*text) : std::nullopt;
  };
  outcome.analysis = runChecks(module, models, settings, readSource, threads,
                               ir::dynamic::isPython(module) ? analyzePython : analyze);
  if (!settings.modelFiles.empty())
    outcome.parameterLists = judgeParameterLists(module, models);
  for (const ir::Gap &gap : module.gaps)
    if (gap.kind == ir::Gap::Kind::UnknownConstruct)
      ++outcome.unknownConstructs[gap.detail];
  return outcome;
}

} // namespace streamtidy::driver
