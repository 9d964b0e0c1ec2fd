// The configuration of each file: its `.clang-tidy` files, with the command line on top.

#pragma once

#include "driver/project/Settings.h"
#include "driver/project/Translate.h"
#include "report/Filter.h"

#include <map>
#include <memory>

namespace streamtidy::driver {

struct Config {
  Settings settings;
  Adjustments adjustments;
  report::FilterOptions filters;
  std::optional<bool> useColor;
  std::string yaml; ///< For `--dump-config`.
};

/// The options of the command line that override `.clang-tidy`.
struct ConfigOverrides {
  std::optional<std::string> config; ///< YAML that stands in for the nearest `.clang-tidy`.
  std::string configName;
  std::optional<std::string> checks;
  std::optional<std::string> warningsAsErrors;
  std::optional<std::string> headerFilter;
  std::optional<std::string> excludeHeaderFilter;
  std::string lineFilter;
  Strings extraArgsBefore;
  Strings extraArgs;
  Strings modelFiles;
  WaitTrials waits = WaitTrials::None;
};

class ConfigProvider {
public:
  explicit ConfigProvider(ConfigOverrides overrides);
  ~ConfigProvider();

  /// The result lives as long as the provider. Warnings go to standard error, once each.
  llvm::Expected<const Config &> forFile(llvm::StringRef file);

private:
  using Options = clang::tidy::ClangTidyOptions;

  llvm::Expected<const Options &> parse(const std::string &name, llvm::StringRef text);
  llvm::Expected<Options> mergedOptions(llvm::StringRef directory);

  ConfigOverrides overrides;
  std::map<std::string, std::unique_ptr<Options>> parsedByName;
  std::map<std::string, Config, std::less<>> byDirectory;
};

/// The globs of a `Checks` list that name our checks. Most lists start with `-*`, which would
/// otherwise turn the command off.
std::string streamGlobs(llvm::StringRef globs);

} // namespace streamtidy::driver
