// The command line.

#include "driver/cli/Options.h"

#include "driver/cache/Store.h"
#include "driver/project/Spelling.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Threading.h>

namespace streamtidy::driver {
namespace {

namespace cl = llvm::cl;
using cl::desc;
using cl::value_desc;
using Flag = cl::opt<bool>;
using Text = cl::opt<std::string>;
using List = cl::list<std::string>;

constexpr const char *Overview = R"(finds stream-ordering bugs in CUDA host code

  streamtidy -p build              check a whole compile database
  streamtidy race.cu               check one file, finding its database if it has one
  streamtidy train.py src/         check Python files, and all that a folder holds
  streamtidy race.cu -- -Iinclude  check one file with these nvcc or Clang flags

  Exit status: 0 analysed, 1 findings promoted to errors, 2 bad usage or a file not analysed.
)";

/// Not global: LLVM's own options, one of which is `--stats`, must be removed first.
struct CommandLine {
  List files{cl::Positional, desc("[FILE...] [-- FLAGS]")};

  cl::OptionCategory input{"1. Input"};
  Text buildPath{"p", value_desc("build"), desc("Folder with compile_commands.json"),
                 cl::cat(input)};
  Text cudaPath{"cuda-path", value_desc("dir"), desc("CUDA toolkit to use"), cl::cat(input)};
  List excludes{"exclude", value_desc("glob"), desc("Leave out these source files"),
                cl::cat(input)};
  List extraArgs{"extra-arg", value_desc("flag"), desc("Append to each command"), cl::cat(input)};
  List extraArgsBefore{"extra-arg-before", value_desc("flag"), desc("Prepend to each command"),
                       cl::cat(input)};
  Flag allowIncomplete{"allow-incomplete", desc("List files that do not parse without failing"),
                       cl::cat(input)};
  Text exportDatabase{"export-database", value_desc("dir"),
                      desc("Write the commands, translated for Clang"), cl::cat(input)};

  cl::OptionCategory checking{"2. Checks"};
  Text checks{"checks", value_desc("globs"), desc("Checks to add, or with '-' to remove"),
              cl::cat(checking)};
  Text warningsAsErrors{"warnings-as-errors", value_desc("globs"),
                        desc("Checks whose findings fail the run"), cl::cat(checking)};
  Text config{"config", value_desc("yaml"), desc("Use this in place of .clang-tidy"),
              cl::cat(checking)};
  Text configFile{"config-file", value_desc("file"), desc("Use this file in place of .clang-tidy"),
                  cl::cat(checking)};
  List models{"models", value_desc("file"), desc("Add models of your own functions"),
              cl::cat(checking)};
  Flag wholeProgram{"whole-program", desc("Follow calls from one file into another"),
                    cl::cat(checking)};
  Flag linkCached{"link-cached", desc("Also follow calls to and from the files in the cache"),
                  cl::cat(checking)};
  Flag allowNoChecks{"allow-no-checks", desc("Succeed when no check is enabled"),
                     cl::cat(checking)};
  Flag listChecks{"list-checks", desc("List the enabled checks"), cl::cat(checking)};
  Flag dumpConfig{"dump-config", desc("Print the configuration in force"), cl::cat(checking)};
  Text explain{"explain", value_desc("check"), desc("Print a check's documentation"),
               cl::cat(checking)};

  cl::OptionCategory output{"3. Output"};
  cl::opt<Format> format{"format", desc("Format of standard output"), cl::cat(output),
                         cl::values(clEnumValN(Format::Text, "text", "as clang-tidy (default)"),
                                    clEnumValN(Format::Sarif, "sarif", "SARIF 2.1.0"),
                                    clEnumValN(Format::GitLab, "gitlab", "GitLab Code Quality"),
                                    clEnumValN(Format::Html, "html", "one page, with drawings"))};
  Text baseline{"baseline", value_desc("file"), desc("Hide the findings listed in this file"),
                cl::cat(output)};
  Text writeBaseline{"write-baseline", value_desc("file"),
                     desc("Accept the current findings into this file"), cl::cat(output)};
  Text headerFilter{"header-filter", value_desc("regex"),
                    desc("Headers to show findings in (default: all)"), cl::cat(output)};
  Text excludeHeaderFilter{"exclude-header-filter", value_desc("regex"),
                           desc("Headers to hide findings in"), cl::cat(output)};
  Text lineFilter{"line-filter", value_desc("json"), desc("Lines to show findings in"),
                  cl::cat(output)};
  Flag useColor{"use-color", desc("Colour the output (default: on a terminal)"), cl::cat(output)};
  Flag quiet{"quiet", desc("Leave out the progress line and the summary"), cl::cat(output)};
  Flag stats{"stats", desc("Show what limited the analysis"), cl::cat(output)};
  Flag showWaits{"show-waits", desc("Show what each wait is known to order"), cl::cat(output)};
  Flag dumpIr{"dump-ir", desc("Print the IR in place of findings"), cl::cat(output)};

  cl::OptionCategory fixing{"4. Fixes"};
  Flag fix{"fix", desc("Apply the safe fixes"), cl::cat(fixing)};
  Flag fixNotes{"fix-notes", desc("Also apply the fixes that need judgement"), cl::cat(fixing)};
  Flag fixErrors{"fix-errors", desc("Apply fixes despite parse errors"), cl::cat(fixing)};
  Text exportFixes{"export-fixes", value_desc("file"),
                   desc("Write fixes for clang-apply-replacements"), cl::cat(fixing)};

  cl::OptionCategory speed{"5. Speed"};
  cl::opt<unsigned> jobs{"j", cl::Prefix, value_desc("n"),
                         desc("Files at a time (default: all cores)"), cl::cat(speed)};
  Text shard{"shard", value_desc("i/n"), desc("Check only part i of n, counting from 1"),
             cl::cat(speed)};
  Text cacheDirectory{"cache-dir", value_desc("dir"),
                      desc("Cache folder (default: ~/.cache/streamtidy)"), cl::cat(speed)};
  cl::opt<unsigned> cacheSize{"cache-size", cl::init(2048), value_desc("MiB"),
                              desc("Bound on the cache (default: 2048)"), cl::cat(speed)};
  Flag noCache{"no-cache", desc("Neither read nor write the cache"), cl::cat(speed)};
};

void removeLlvmOptions() {
  std::vector<cl::Option *> foreign;
  for (const auto &[name, option] : cl::getRegisteredOptions())
    if (!llvm::is_contained<llvm::StringRef>({"help", "h", "version"}, name))
      foreign.push_back(option);
  for (cl::Option *option : foreign)
    option->removeArgument();
}

template <class T> std::optional<T> ifGiven(const cl::opt<T> &option) {
  return option.getNumOccurrences() > 0 ? std::optional(option.getValue()) : std::nullopt;
}

llvm::Expected<Shard> parseShard(llvm::StringRef text) {
  Shard shard;
  auto [index, count] = text.split('/');
  if (index.getAsInteger(10, shard.index) || count.getAsInteger(10, shard.count) ||
      shard.index < 1 || shard.index > shard.count)
    return failure("--shard must be I/N with I from 1 to N, not '" + text + "'");
  return shard;
}

llvm::Expected<ConfigOverrides> readOverrides(const CommandLine &line) {
  ConfigOverrides overrides{
      .config = ifGiven(line.config),
      .configName = "--config",
      .checks = ifGiven(line.checks),
      .warningsAsErrors = ifGiven(line.warningsAsErrors),
      .headerFilter = ifGiven(line.headerFilter),
      .excludeHeaderFilter = ifGiven(line.excludeHeaderFilter),
      .lineFilter = line.lineFilter,
      .extraArgsBefore = {line.extraArgsBefore.begin(), line.extraArgsBefore.end()},
      .extraArgs = {line.extraArgs.begin(), line.extraArgs.end()},
      .modelFiles = {line.models.begin(), line.models.end()},
      .waits = line.showWaits ? WaitTrials::All : WaitTrials::Cheapest};
  if (llvm::Error error = checkGlobs(line.checks, GlobList::Checks, "--checks"))
    return error;
  if (llvm::Error error =
          checkGlobs(line.warningsAsErrors, GlobList::WarningsAsErrors, "--warnings-as-errors"))
    return error;
  if (line.configFile.empty())
    return overrides;
  if (overrides.config)
    return failure("--config and --config-file exclude each other");
  overrides.configName = line.configFile;
  overrides.config = readFile(line.configFile);
  if (!overrides.config)
    return failure("--config-file: cannot read '" + overrides.configName + "'");
  return overrides;
}

Options readPlainOptions(const CommandLine &line) {
  std::string cacheDirectory =
      line.cacheDirectory.empty() ? defaultCacheDirectory() : absolutePath(line.cacheDirectory);
  return {.files = {line.files.begin(), line.files.end()},
          .buildPath = line.buildPath,
          .cudaPath = line.cudaPath,
          .excludes = {line.excludes.begin(), line.excludes.end()},
          .wholeProgram = line.wholeProgram,
          .linkCached = line.linkCached,
          .cacheDirectory = line.noCache ? "" : cacheDirectory,
          .cacheBytes = static_cast<uint64_t>(line.cacheSize) << 20,
          .jobs = llvm::hardware_concurrency(line.jobs).compute_thread_count(),
          .format = line.format,
          .useColor = ifGiven(line.useColor),
          .baseline = line.baseline,
          .writeBaseline = line.writeBaseline,
          .exportFixes = line.exportFixes,
          .fix = line.fix || line.fixNotes || line.fixErrors,
          .fixNotes = line.fixNotes,
          .fixErrors = line.fixErrors,
          .allowIncomplete = line.allowIncomplete,
          .allowNoChecks = line.allowNoChecks,
          .quiet = line.quiet,
          .stats = line.stats,
          .showWaits = line.showWaits,
          .listChecks = line.listChecks,
          .dumpConfig = line.dumpConfig,
          .dumpIr = line.dumpIr,
          .explain = line.explain,
          .exportDatabase = line.exportDatabase};
}

} // namespace

llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> arguments) {
  removeLlvmOptions();
  cl::SetVersionPrinter([](llvm::raw_ostream &os) {
    os << "streamtidy " STREAMTIDY_VERSION "\n  LLVM version " LLVM_VERSION_STRING "\n";
  });
  static CommandLine line;
  auto own = arguments.take_until([](llvm::StringRef word) { return word == "--"; });
  if (!cl::ParseCommandLineOptions(static_cast<int>(own.size()), own.data(), Overview,
                                   &llvm::errs()))
    return failure("bad command line; see --help");

  Options options = readPlainOptions(line);
  if (own.size() < arguments.size())
    options.flags.emplace(own.end() + 1, arguments.end());
  if (llvm::Error error = readOverrides(line).moveInto(options.config))
    return error;
  if (line.shard.getNumOccurrences() > 0)
    if (llvm::Error error = parseShard(line.shard).moveInto(options.shard))
      return error;
  return options;
}

} // namespace streamtidy::driver
