// Reads the analysis options of a clang-tidy configuration, and runs the checks by them.

#include "driver/project/Settings.h"

#include <clang-tidy/ClangTidyOptions.h>
#include <clang-tidy/GlobList.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/YAMLParser.h>

namespace streamtidy::driver {
namespace {

using OptionMap = clang::tidy::ClangTidyOptions::OptionMap;

llvm::Expected<bool> isStrict(const OptionMap &options, llvm::StringRef check) {
  auto option = options.find(check.str() + ".StrictMode");
  auto global = options.find("StrictMode");
  if (option == options.end() ||
      (global != options.end() && global->second.Priority > option->second.Priority))
    option = global;
  if (option == options.end())
    return false;
  llvm::StringRef value = option->second.Value;
  if (std::optional<bool> flag = llvm::yaml::parseBool(value))
    return *flag;
  if (int number = 0; !value.getAsInteger(10, number))
    return number != 0;
  return failure("the option '" + option->first() + "' must be true or false, not '" + value + "'");
}

llvm::Expected<std::string> findModelFile(llvm::StringRef name, llvm::StringRef source) {
  Strings folders = ancestors(llvm::sys::path::parent_path(source));
  folders.emplace_back(".");
  for (const std::string &folder : folders)
    if (std::string file = absolutePath(name, folder); llvm::sys::fs::exists(file))
      return file;
  return failure("streamtidy.Models: no file '" + name + "' in a folder above '" + source + "'");
}

} // namespace

llvm::Expected<Settings> readSettings(const clang::tidy::ClangTidyOptions &options,
                                      llvm::StringRef file) {
  Settings settings;
  std::string globs = options.Checks.value_or("");
  clang::tidy::GlobList enabled(globs);
  for (const CheckInfo &check : allChecks()) {
    if (!enabled.contains(check.name))
      continue;
    llvm::Expected<bool> strict = isStrict(options.CheckOptions, check.name);
    if (!strict)
      return strict.takeError();
    (*strict ? settings.strictChecks : settings.checks).push_back(check.name.str());
  }

  std::string models = options.CheckOptions.lookup("streamtidy.Models").Value;
  for (llvm::StringRef name : llvm::split(models, ';')) {
    if (name.trim().empty())
      continue;
    auto found = findModelFile(name.trim(), file);
    if (!found)
      return found.takeError();
    settings.modelFiles.push_back(*found);
  }
  return settings;
}

AnalysisResult runChecks(const ir::Module &module, const models::ModelSet &models,
                         const Settings &settings, const SourceReader &readSource, unsigned threads,
                         decltype(analyze) &analyzeModule) {
  auto run = [&](const Strings &checks, bool strictMode) {
    AnalysisOptions options;
    options.checks.insert(checks.begin(), checks.end());
    options.strictMode = strictMode;
    options.waits = settings.waits;
    options.focus = settings.focus;
    options.threads = threads;
    options.readSource = readSource;
    return checks.empty() ? AnalysisResult() : analyzeModule(module, models, options);
  };
  AnalysisResult strict = run(settings.strictChecks, true);
  if (settings.checks.empty())
    return strict;
  AnalysisResult result = run(settings.checks, false);
  llvm::append_range(result.findings, strict.findings);
  llvm::append_range(result.operations, strict.operations);
  llvm::append_range(result.waits, strict.waits);
  llvm::append_range(result.doubtedFunctions, strict.doubtedFunctions);
  llvm::stable_sort(result.findings,
                    [](const Finding &a, const Finding &b) { return a.position < b.position; });
  return result;
}

} // namespace streamtidy::driver
