// The configuration of each file: its `.clang-tidy` files, with the command line on top.
//
// clang-tidy's own parser reads each file. The search is ours, because clang-tidy goes on without
// a file that it cannot parse, and rejects one that has a key from another version.

#include "driver/project/Config.h"

#include "driver/project/Spelling.h"

#include <clang-tidy/ClangTidyOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace streamtidy::driver {
namespace {

using clang::tidy::ClangTidyOptions;

llvm::json::Value toJsonWithout(llvm::yaml::Node *node, llvm::StringRef droppedKey) {
  llvm::SmallString<64> storage;
  if (auto *scalar = llvm::dyn_cast_if_present<llvm::yaml::ScalarNode>(node))
    return llvm::json::fixUTF8(scalar->getValue(storage));
  if (auto *block = llvm::dyn_cast_if_present<llvm::yaml::BlockScalarNode>(node))
    return llvm::json::fixUTF8(block->getValue());
  if (auto *sequence = llvm::dyn_cast_if_present<llvm::yaml::SequenceNode>(node)) {
    llvm::json::Array array;
    for (llvm::yaml::Node &item : *sequence)
      array.push_back(toJsonWithout(&item, droppedKey));
    return array;
  }
  if (auto *mapping = llvm::dyn_cast_if_present<llvm::yaml::MappingNode>(node)) {
    llvm::json::Object object;
    for (llvm::yaml::KeyValueNode &pair : *mapping) {
      std::string key = toJsonWithout(pair.getKey(), droppedKey).getAsString().value_or("").str();
      if (key != droppedKey && !llvm::isa_and_present<llvm::yaml::NullNode>(pair.getValue()))
        object[key] = toJsonWithout(pair.getValue(), droppedKey);
    }
    return object;
  }
  return "";
}

std::string withoutKey(llvm::StringRef yaml, llvm::StringRef key) {
  llvm::SourceMgr sources;
  llvm::yaml::Stream stream(yaml, sources);
  return llvm::formatv("{0}", toJsonWithout(stream.begin()->getRoot(), key));
}

llvm::Expected<ClangTidyOptions> parseTolerantly(const std::string &name, std::string text) {
  for (std::string dropped;;) {
    std::optional<llvm::SMDiagnostic> problem;
    auto options = clang::tidy::parseConfigurationWithDiags(
        {text, name}, [&](const llvm::SMDiagnostic &diagnostic) {
          if (!problem)
            problem = diagnostic;
        });
    if (options)
      return *options;
    if (!problem)
      return failure(name + ": " + options.getError().message());
    llvm::StringRef key = problem->getMessage();
    if (!key.consume_front("unknown key '") || !key.consume_back("'") || key == dropped)
      return failure(name + ":" + llvm::Twine(problem->getLineNo()) + ":" +
                     llvm::Twine(problem->getColumnNo() + 1) + ": " + problem->getMessage());
    warn(name + ": ignoring the unknown key '" + key + "'");
    dropped = key.str();
    text = withoutKey(text, key);
  }
}

llvm::Expected<report::FilterOptions> readFilters(const ClangTidyOptions &options,
                                                  llvm::StringRef lineFilter) {
  report::FilterOptions filters;
  filters.warningsAsErrors = options.WarningsAsErrors.value_or("");
  filters.headerFilter = options.HeaderFilterRegex.value_or(".*");
  filters.excludeHeaderFilter = options.ExcludeHeaderFilterRegex.value_or("");
  for (const std::string &pattern : {filters.headerFilter, filters.excludeHeaderFilter})
    if (std::string cause; !pattern.empty() && !llvm::Regex(pattern).isValid(cause))
      return failure("the header filter '" + llvm::Twine(pattern) +
                     "' is not a regular expression: " + cause);

  clang::tidy::ClangTidyGlobalOptions global;
  if (clang::tidy::parseLineFilter(lineFilter, global))
    return failure(R"(--line-filter must look like [{"name":"a.cu","lines":[[1,9]]}])");
  for (const clang::tidy::FileFilter &file : global.LineFilter)
    filters.lineFilter.push_back({file.Name, file.LineRanges});
  return filters;
}

} // namespace

std::string streamGlobs(llvm::StringRef globs) {
  llvm::SmallVector<llvm::StringRef> kept;
  llvm::SplitString(globs, kept, ", \t\r\n");
  llvm::erase_if(kept,
                 [](llvm::StringRef glob) { return !glob.ltrim('-').starts_with("stream-"); });
  return llvm::join(kept, ",");
}

ConfigProvider::ConfigProvider(ConfigOverrides overrides) : overrides(std::move(overrides)) {}
ConfigProvider::~ConfigProvider() = default;

llvm::Expected<const ClangTidyOptions &> ConfigProvider::parse(const std::string &name,
                                                               llvm::StringRef text) {
  std::unique_ptr<Options> &parsed = parsedByName[name];
  if (!parsed) {
    auto options = parseTolerantly(name, text.str());
    if (!options)
      return options.takeError();
    if (llvm::Error error =
            checkGlobs(options->Checks.value_or(""), GlobList::Checks, name + ": Checks"))
      return error;
    if (llvm::Error error = checkGlobs(options->WarningsAsErrors.value_or(""),
                                       GlobList::WarningsAsErrors, name + ": WarningsAsErrors"))
      return error;
    for (const llvm::StringRef key : options->CheckOptions.keys())
      checkOptionKey(key, name);
    parsed = std::make_unique<Options>(*options);
    if (std::string globs = streamGlobs(options->Checks.value_or("")); globs.empty())
      parsed->Checks.reset();
    else
      parsed->Checks = globs;
  }
  return *parsed;
}

llvm::Expected<ClangTidyOptions> ConfigProvider::mergedOptions(llvm::StringRef directory) {
  std::vector<std::pair<std::string, std::optional<std::string>>> sources{
      {overrides.configName, overrides.config}};
  for (const std::string &folder : ancestors(directory)) {
    std::string name = absolutePath(".clang-tidy", folder);
    sources.emplace_back(name, readFile(name));
  }

  std::vector<const Options *> nearestFirst;
  for (const auto &[name, text] : sources) {
    if (!text || text->empty())
      continue;
    auto options = parse(name, *text);
    if (!options)
      return options.takeError();
    nearestFirst.push_back(&*options);
    if (!options->InheritParentConfig.value_or(false))
      break;
  }

  Options commandLine;
  commandLine.Checks = overrides.checks;
  commandLine.WarningsAsErrors = overrides.warningsAsErrors;
  commandLine.HeaderFilterRegex = overrides.headerFilter;
  commandLine.ExcludeHeaderFilterRegex = overrides.excludeHeaderFilter;
  commandLine.ExtraArgsBefore = overrides.extraArgsBefore;
  commandLine.ExtraArgs = overrides.extraArgs;
  nearestFirst.insert(nearestFirst.begin(), &commandLine);

  Options merged;
  merged.Checks = "stream-*";
  unsigned priority = 0;
  for (const Options *options : llvm::reverse(nearestFirst))
    merged.mergeWith(*options, ++priority);
  return merged;
}

llvm::Expected<const Config &> ConfigProvider::forFile(llvm::StringRef file) {
  llvm::StringRef directory = llvm::sys::path::parent_path(file);
  if (auto known = byDirectory.find(directory); known != byDirectory.end())
    return known->second;

  auto options = mergedOptions(directory);
  if (!options)
    return options.takeError();
  auto settings = readSettings(*options, file);
  if (!settings)
    return settings.takeError();
  for (const std::string &modelFile : overrides.modelFiles)
    settings->modelFiles.push_back(absolutePath(modelFile));
  settings->waits = overrides.waits;
  auto filters = readFilters(*options, overrides.lineFilter);
  if (!filters)
    return filters.takeError();

  Adjustments adjustments{options->ExtraArgsBefore.value_or(Strings()),
                          options->ExtraArgs.value_or(Strings()),
                          options->RemovedArgs.value_or(Strings())};
  return byDirectory[directory.str()] = {*settings, adjustments, *filters, options->UseColor,
                                         clang::tidy::configurationAsText(*options)};
}

} // namespace streamtidy::driver
