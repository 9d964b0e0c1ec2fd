// Keeps each unit's IR and findings between runs, by content.

#include "driver/cache/UnitCache.h"

#include "frontend/ThirdParty.h"
#include "ir/Serialization.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

namespace streamtidy::driver {
namespace {

struct Manifest {
  std::string build;
  std::string inputs;
  UnitCache::Entry entry;
};

auto members(Manifest &x) { return std::tie(x.build, x.inputs, x.entry); }

struct StoredOutcome {
  std::string root;
  Outcome outcome;
};

auto members(StoredOutcome &x) { return std::tie(x.root, x.outcome); }

/// Moves stored paths from the checkout that they were made in to the current one.
struct Relocation {
  llvm::StringRef from;
  llvm::StringRef to;

  void apply(std::string &path) const {
    llvm::StringRef rest = path;
    if (from != to && rest.consume_front(from) && (rest.empty() || rest.starts_with("/")))
      path = (to + rest).str();
  }
  void apply(std::vector<Edit> &edits) const {
    for (Edit &edit : edits)
      apply(edit.file);
  }
  void apply(report::Incomplete &incomplete) const {
    apply(incomplete.file);
    for (report::ParseError &error : incomplete.errors)
      apply(error.position.file);
  }
  void apply(Finding &finding) const {
    apply(finding.position.file);
    apply(finding.fix);
    for (Note &note : finding.notes) {
      apply(note.position.file);
      apply(note.fix);
    }
    for (Diagram::Step &step : finding.diagram.steps)
      apply(step.position.file);
  }
  void apply(AnalysisResult &analysis) const {
    for (Finding &finding : analysis.findings)
      apply(finding);
    for (Concession &concession : analysis.statistics.concessions)
      apply(concession.position.file);
    for (StreamOperation &operation : analysis.operations)
      apply(operation.position.file);
    for (Wait &wait : analysis.waits) {
      apply(wait.position.file);
      if (wait.finding)
        apply(*wait.finding);
    }
  }
};

Inputs sourcesOf(const Parsed &parsed, llvm::StringRef root) {
  llvm::StringSet<> paths;
  llvm::StringSet<> names;
  for (const ir::File &file : parsed.module.files)
    if (!file.isSystem) {
      paths.insert(file.path);
      names.insert(llvm::sys::path::filename(file.path));
    }
  Inputs sources;
  for (const auto &[opened, state] : parsed.inputs)
    if (state > Present && names.contains(llvm::sys::path::filename(opened)))
      if (std::string path = absolutePath(opened); paths.contains(path))
        sources.emplace(std::move(path), state);
  // Also the project's headers that hold no code, to tell them from those that were not included.
  for (const auto &[opened, state] : parsed.inputs)
    if (state > Present && opened.starts_with(root) &&
        !frontend::isThirdParty(opened, root.str() + "/."))
      sources.emplace(absolutePath(opened), state);
  return sources;
}

std::string interfaceKey(const UnitCache::Entry &entry) {
  return Store::key(entry.digest, std::string("interface"));
}

} // namespace

void addSources(const UnitCache::Entry &entry, llvm::StringRef root, Inputs &sources) {
  forEachInput(entry.sources, root, [&](llvm::StringRef path, uint64_t hash) {
    if (uint64_t &known = sources.emplace(path, hash).first->second; known != hash)
      known = Absent;
    return true;
  });
}

std::string UnitCache::unitKey(const Unit &unit) const {
  Strings words = unit.flags;
  words.push_back(unit.file);
  for (std::string &word : words)
    Relocation{root, "<root>"}.apply(word);
  return Store::key(words);
}

std::optional<UnitCache::Entry> UnitCache::find(const Unit &unit) {
  if (!store.isEnabled())
    return std::nullopt;
  auto manifest = store.loadAs<Manifest>(Store::key(unitKey(unit), files.hashOf(unit.file)));
  if (!manifest)
    return std::nullopt;
  Entry &entry = manifest->entry;
  bool acceptsForeign = foreignIr == ForeignIr::Always ||
                        (foreignIr == ForeignIr::WithoutErrors && entry.incomplete.reason.empty());
  if ((manifest->build != buildIdentity() && !acceptsForeign) ||
      !files.allHold(manifest->inputs, root))
    return std::nullopt;
  Relocation{entry.root, root}.apply(entry.incomplete);
  return std::move(entry);
}

std::optional<ir::Module> UnitCache::loadModule(const Entry &entry) const {
  std::optional<std::string> bytes =
      entry.unsavedModule.empty() ? store.load(entry.digest) : entry.unsavedModule;
  if (!bytes)
    return std::nullopt;
  std::optional<ir::Module> module = llvm::expectedToOptional(ir::deserialize(*bytes));
  if (module)
    for (ir::File &file : module->files)
      Relocation{entry.root, root}.apply(file.path);
  return module;
}

ir::Interface UnitCache::loadInterface(const Entry &entry) const {
  if (auto stored = store.loadAs<ir::Interface>(interfaceKey(entry)))
    return std::move(*stored);
  const std::optional<ir::Module> module = loadModule(entry);
  return module ? ir::interfaceOf(*module) : ir::Interface();
}

UnitCache::Entry UnitCache::save(const Unit &unit, const Parsed &parsed, bool mustKeepModule) {
  Entry entry{"", root, parsed.incomplete, packInputs(sourcesOf(parsed, root), root)};
  auto mainFile = parsed.inputs.find(unit.file);
  if ((!store.isEnabled() && !mustKeepModule) || mainFile == parsed.inputs.end())
    return entry;
  std::string key = unitKey(unit);
  Manifest manifest{buildIdentity(), packInputs(parsed.inputs, root)};
  entry.digest = Store::key(key, manifest.build, manifest.inputs, root);
  manifest.entry = entry;
  if (std::string bytes = ir::serialize(parsed.module);
      !store.save(entry.digest, bytes) && mustKeepModule)
    entry.unsavedModule = std::move(bytes);
  store.save(interfaceKey(entry), encode(ir::interfaceOf(parsed.module)));
  store.save(Store::key(key, mainFile->second), encode(manifest));
  store.save(key, "");
  return entry;
}

bool UnitCache::hasSeen(const Unit &unit) const { return store.load(unitKey(unit)).has_value(); }

std::string UnitCache::outcomeKey(const Entry &entry, const Settings &settings) {
  std::vector<uint64_t> models;
  models.reserve(settings.modelFiles.size());
  for (const std::string &file : settings.modelFiles)
    models.push_back(files.hashOf(file));
  return Store::key(entry.digest, buildIdentity(), settings.checks, settings.strictChecks,
                    settings.waits, settings.focus, models);
}

std::optional<Outcome> UnitCache::loadOutcome(const Entry &entry, const Settings &settings) {
  if (foreignIr != ForeignIr::Never)
    return std::nullopt;
  auto stored = store.loadAs<StoredOutcome>(outcomeKey(entry, settings));
  if (!stored)
    return std::nullopt;
  Relocation{stored->root, root}.apply(stored->outcome.analysis);
  stored->outcome.incomplete = entry.incomplete;
  return std::move(stored->outcome);
}

void UnitCache::saveOutcome(const Entry &entry, const Settings &settings, const Outcome &outcome) {
  if (!entry.digest.empty() && outcome.changedFiles.empty())
    store.save(outcomeKey(entry, settings), encode(StoredOutcome{root, outcome}));
}

} // namespace streamtidy::driver
