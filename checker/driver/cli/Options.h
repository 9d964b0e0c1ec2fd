// The command line.

#pragma once

#include "driver/project/Config.h"

namespace streamtidy::driver {

enum class Format { Text, Sarif, GitLab, Html };

struct Shard {
  unsigned index = 1;
  unsigned count = 1;
};

struct Options {
  Strings files;
  std::optional<Strings> flags; ///< What follows `--`.
  std::string buildPath;
  std::string cudaPath;
  Strings excludes;
  Shard shard;
  bool wholeProgram = false;
  bool linkCached = false;
  ConfigOverrides config;

  std::string cacheDirectory; ///< Empty when nothing is to be kept.
  uint64_t cacheBytes = 0;
  unsigned jobs = 1;

  Format format = Format::Text;
  std::optional<bool> useColor;
  std::string baseline;
  std::string writeBaseline;
  std::string exportFixes;
  bool fix = false;
  bool fixNotes = false;
  bool fixErrors = false;
  bool allowIncomplete = false;
  bool allowNoChecks = false;
  bool quiet = false;
  bool stats = false;
  bool showWaits = false;

  // Each of these does something else in place of checking.
  bool listChecks = false;
  bool dumpConfig = false;
  bool dumpIr = false;
  std::string explain;
  std::string exportDatabase;
};

/// Exits after `--help` and `--version`. Call it once in a process.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> arguments);

} // namespace streamtidy::driver
