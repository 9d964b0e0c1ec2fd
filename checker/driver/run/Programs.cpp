// Works out which units call which, from a database that records no link commands.

#include "driver/run/Programs.h"

#include "driver/Support.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

namespace streamtidy::driver {
namespace {

bool hasMain(const LinkUnit &unit) { return unit.interface->exports.contains("main"); }

class Resolver {
public:
  explicit Resolver(llvm::ArrayRef<LinkUnit> units) : units(units) {
    for (const auto &[index, unit] : llvm::enumerate(units)) {
      for (const auto &[symbol, origin] : unit.interface->exports)
        exporters[symbol].push_back({index, origin});
      if (hasMain(unit) && !unit.target.empty())
        executables.insert(unit.target);
    }
  }

  std::optional<size_t> providerOf(const std::string &symbol, const LinkUnit &importer) const {
    auto found = exporters.find(symbol);
    if (found == exporters.end())
      return std::nullopt;
    const Export *best = nullptr;
    bool isTied = false;
    for (const Export &candidate : found->second) {
      if (!mayImport(importer, units[candidate.unit]))
        continue;
      if (!best || closeness(importer, candidate) > closeness(importer, *best)) {
        best = &candidate;
        isTied = false;
      } else if (closeness(importer, candidate) == closeness(importer, *best)) {
        isTied |= !isSameDefinition(candidate, *best);
      }
    }
    return best && !isTied ? std::optional(best->unit) : std::nullopt;
  }

private:
  struct Export {
    size_t unit;
    uint64_t origin;
  };

  static bool shareTarget(const LinkUnit &a, const LinkUnit &b) {
    return !a.target.empty() && a.target == b.target;
  }

  bool mayImport(const LinkUnit &importer, const LinkUnit &exporter) const {
    // A module has one meaning for stream 0.
    if (importer.interface->perThreadDefaultStream != exporter.interface->perThreadDefaultStream ||
        (hasMain(importer) && hasMain(exporter)))
      return false;
    return shareTarget(importer, exporter) || !executables.contains(exporter.target);
  }

  std::pair<bool, size_t> closeness(const LinkUnit &importer, const Export &candidate) const {
    const LinkUnit &exporter = units[candidate.unit];
    return {shareTarget(importer, exporter),
            commonFolder(llvm::sys::path::parent_path(importer.file), exporter.file).size()};
  }

  bool isSameDefinition(const Export &a, const Export &b) const {
    return a.origin == b.origin && (a.origin != 0 || units[a.unit].file == units[b.unit].file);
  }

  llvm::ArrayRef<LinkUnit> units;
  llvm::StringMap<std::vector<Export>> exporters;
  llvm::StringSet<> executables;
};

} // namespace

std::vector<Program> groupPrograms(llvm::ArrayRef<LinkUnit> units) {
  Resolver resolver(units);
  llvm::IntEqClasses classes(units.size());
  std::vector<std::map<std::string, size_t>> providers(units.size());
  for (const auto &[index, unit] : llvm::enumerate(units))
    for (const std::string &symbol : unit.interface->imports)
      if (std::optional<size_t> provider = resolver.providerOf(symbol, unit)) {
        providers[index][symbol] = *provider;
        classes.join(index, *provider);
      }
  classes.compress();

  std::vector<Program> programs(classes.getNumClasses());
  std::vector<size_t> positions;
  positions.reserve(units.size());
  for (size_t index = 0; index < units.size(); ++index) {
    positions.push_back(programs[classes[index]].units.size());
    programs[classes[index]].units.push_back(index);
  }
  for (size_t index = 0; index < units.size(); ++index) {
    for (auto &[symbol, provider] : providers[index])
      provider = positions[provider];
    programs[classes[index]].providers.push_back(std::move(providers[index]));
  }
  return programs;
}

Program neighbourhood(const Program &program, size_t count, size_t limit) {
  llvm::SetVector<size_t> chosen;
  for (const auto &[position, unit] : llvm::enumerate(program.units))
    if (unit < count)
      chosen.insert(position);
  const size_t own = chosen.size();
  const auto add = [&](size_t position) {
    if (chosen.size() < own + limit)
      chosen.insert(position);
  };
  const auto providersOf = [&](size_t position) {
    return llvm::make_second_range(program.providers[position]);
  };
  for (size_t next = 0; next < own; ++next)
    llvm::for_each(providersOf(chosen[next]), add);
  for (size_t position = 0; position < program.units.size(); ++position)
    if (llvm::any_of(providersOf(position), [&](size_t p) { return program.units[p] < count; }))
      add(position);
  for (size_t next = own; next < chosen.size(); ++next)
    llvm::for_each(providersOf(chosen[next]), add);

  Program part;
  for (const size_t position : chosen) {
    part.units.push_back(program.units[position]);
    std::map<std::string, size_t> &providers = part.providers.emplace_back();
    for (const auto &[symbol, provider] : program.providers[position])
      if (chosen.contains(provider))
        providers[symbol] = llvm::find(chosen, provider) - chosen.begin();
  }
  return part;
}

} // namespace streamtidy::driver
