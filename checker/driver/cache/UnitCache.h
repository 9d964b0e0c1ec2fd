// Keeps each unit's IR and findings between runs, by content.
//
// A unit's flags and main file lead to a manifest, which lists every input of its last parse. While
// those hold, the manifest's digest leads to the IR, and with the settings to the findings. Paths
// under the project's root are keyed relative to it, so a cache serves any checkout folder.

#pragma once

#include "driver/cache/Store.h"
#include "driver/parse/Parse.h"
#include "driver/project/Settings.h"
#include "driver/run/Outcome.h"

namespace streamtidy::driver {

/// Whether to accept IR that another build stored: for work on the engine, which parsing would
/// slow.
enum class ForeignIr { Never, WithoutErrors, Always };

class UnitCache {
public:
  /// A parse whose inputs are unchanged.
  struct Entry {
    std::string digest;
    std::string root; ///< The project's root when it was stored.
    report::Incomplete incomplete;
    std::string sources;       ///< Packed inputs: the project's files that the IR has locations in.
    std::string unsavedModule; ///< The IR itself, when it must be kept and the store failed.
  };

  UnitCache(Store store, std::string root, FileStates &files, ForeignIr foreignIr)
      : store(std::move(store)), root(std::move(root)), files(files), foreignIr(foreignIr) {}

  std::optional<Entry> find(const Unit &unit);
  std::optional<ir::Module> loadModule(const Entry &entry) const;
  bool hasModule(const Entry &entry) const { return store.load(entry.digest).has_value(); }
  /// Empty if the IR is gone.
  ir::Interface loadInterface(const Entry &entry) const;
  Entry save(const Unit &unit, const Parsed &parsed, bool mustKeepModule);

  std::optional<Outcome> loadOutcome(const Entry &entry, const Settings &settings);
  void saveOutcome(const Entry &entry, const Settings &settings, const Outcome &outcome);

  /// Whether any version of the unit's file has been parsed with these flags.
  bool hasSeen(const Unit &unit) const;

private:
  std::string unitKey(const Unit &unit) const;
  std::string outcomeKey(const Entry &entry, const Settings &settings);

  Store store;
  std::string root;
  FileStates &files;
  ForeignIr foreignIr;
};

/// Adds the entry's sources. One that two entries read with different bytes becomes `Absent`.
void addSources(const UnitCache::Entry &entry, llvm::StringRef root, Inputs &sources);

inline auto members(UnitCache::Entry &x) {
  return std::tie(x.digest, x.root, x.incomplete, x.sources, x.unsavedModule);
}

} // namespace streamtidy::driver
