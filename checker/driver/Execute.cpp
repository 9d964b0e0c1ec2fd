// Gets each task's outcome the cheapest way: from the cache, from stored IR, or by parsing.

#include "driver/Execute.h"

#include "driver/Jobs.h"
#include "driver/SharedHeaders.h"
#include "driver/UnitCache.h"
#include "ir/Printer.h"
#include "report/Sources.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

namespace streamtidy::driver {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::Process;

bool isDisabled(llvm::StringRef shortcut) {
  return llvm::StringRef(Process::GetEnv("STREAMTIDY_DISABLE").value_or("")).contains(shortcut);
}

ForeignIr foreignIrPolicy() {
  std::string value = Process::GetEnv("STREAMTIDY_REUSE_IR").value_or("");
  if (value.empty() || value == "0")
    return ForeignIr::Never;
  return value == "intact" ? ForeignIr::WithoutErrors : ForeignIr::Always;
}

/// One line on a terminal, rewritten in place and erased at the end.
class Progress {
public:
  explicit Progress(bool isWanted) : isShown(isWanted && llvm::errs().is_displayed()) {}
  ~Progress() { write(""); }

  void show(size_t done, size_t total, llvm::StringRef activity) const {
    write("[" + llvm::Twine(done) + "/" + llvm::Twine(total) + "] " + activity.take_back(60));
  }

private:
  void write(const llvm::Twine &line) const {
    if (isShown)
      llvm::errs() << ("\r\033[K" + line).str();
  }

  bool isShown;
};

enum class Route : uint8_t { StoredModule, SharedHeaders, FullParse };

struct Reply {
  Outcome outcome;
  Route route = Route::FullParse;
};

auto members(Reply &x) { return std::tie(x.outcome, x.route); }

class Executor {
public:
  Executor(const Plan &plan, const Options &options)
      : plan(plan), options(options), progress(!options.quiet),
        cache(Store(options.cacheDirectory), plan.root, files, foreignIrPolicy()) {
    parseOptions.skipsBodies = !isDisabled("skip-bodies");
    execution.outcomes.resize(plan.tasks.size());
    entries.resize(plan.tasks.size());
  }

  llvm::Expected<Execution> run() {
    std::vector<size_t> pending = takeCachedOutcomes();
    if (pending.empty())
      return std::move(execution);
    if (llvm::Error error = loadModels(pending))
      return error;
    sortLongestFirst(pending);

    llvm::SmallString<128> scratch;
    llvm::scope_exit removeScratch([&] {
      if (!scratch.empty())
        std::ignore = fs::remove_directories(scratch);
    });
    Store kept(options.cacheDirectory.empty() ? "" : options.cacheDirectory + "/headers");
    bool keepsHeaders = kept.isWritable();
    if (!keepsHeaders && fs::createUniqueDirectory("streamtidy", scratch))
      scratch.clear();
    SharedHeaders headers(keepsHeaders ? kept : Store(std::string(scratch)), files, parseOptions);
    if (!isDisabled("shared-headers") && (keepsHeaders || !scratch.empty()))
      prepareHeaders(headers, pending, keepsHeaders);

    // A crash may be the fault of a precompiled header, so it gets a second try without one.
    runTasks(runTasks(pending, &headers), nullptr);
    kept.prune(options.cacheBytes / 2);
    Store(options.cacheDirectory).prune(options.cacheBytes / 2);
    return std::move(execution);
  }

private:
  /// Returns the tasks that still need a job.
  std::vector<size_t> takeCachedOutcomes() {
    std::vector<size_t> pending;
    for (const auto &[index, task] : llvm::enumerate(plan.tasks)) {
      entries[index] = cache.find(task.unit);
      std::optional<Outcome> outcome;
      if (entries[index] && !options.dumpIr)
        outcome = cache.loadOutcome(*entries[index], task.config->settings);
      if (outcome)
        execution.outcomes[index] = std::move(*outcome);
      else
        pending.push_back(index);
    }
    execution.cachedOutcomes = plan.tasks.size() - pending.size();
    return pending;
  }

  llvm::Error loadModels(llvm::ArrayRef<size_t> pending) {
    for (size_t index : pending) {
      const Strings &modelFiles = plan.tasks[index].config->settings.modelFiles;
      if (modelSets.contains(modelFiles))
        continue;
      auto models = models::ModelSet::load(modelFiles);
      if (!models)
        return models.takeError();
      modelSets.emplace(modelFiles, std::move(*models));
    }
    return llvm::Error::success();
  }

  /// So that the run does not end waiting for one long file. Size is the estimate.
  void sortLongestFirst(std::vector<size_t> &pending) const {
    std::vector<uint64_t> sizes(plan.tasks.size());
    for (size_t index : pending)
      std::ignore = fs::file_size(plan.tasks[index].unit.file, sizes[index]);
    llvm::stable_sort(pending, [&](size_t a, size_t b) { return sizes[a] > sizes[b]; });
  }

  void prepareHeaders(SharedHeaders &headers, llvm::ArrayRef<size_t> pending, bool areKept) {
    using Eagerness = SharedHeaders::Eagerness;
    auto toParse = llvm::filter_to_vector(pending, [&](size_t index) { return !entries[index]; });
    // A run that parses so few files follows an edit, and another edit of them will follow.
    bool followsEdit = areKept && toParse.size() <= 4;
    for (size_t index : toParse) {
      const Unit &unit = plan.tasks[index].unit;
      Eagerness eagerness = Eagerness::Nothing;
      if (followsEdit)
        eagerness = cache.hasSeen(unit) ? Eagerness::AllLeadingHeaders : Eagerness::ForcedIncludes;
      headers.add(unit, eagerness);
    }
    execution.headersPrecompiled = headers.build(options.jobs, [&](size_t done, size_t total) {
      progress.show(done, total, "precompiling shared headers");
    });
  }

  /// Returns the tasks that crashed while they used a precompiled header.
  std::vector<size_t> runTasks(llvm::ArrayRef<size_t> pending, const SharedHeaders *headers) {
    auto headerFor = [&](size_t index) {
      return headers ? headers->headerFor(plan.tasks[index].unit) : nullptr;
    };
    std::vector<size_t> suspects;
    size_t done = 0;
    runJobs(
        pending.size(), options.jobs,
        [&](size_t job) { return encode(check(pending[job], headerFor(pending[job]))); },
        [&](size_t job, llvm::Expected<std::string> bytes) {
          size_t index = pending[job];
          const Unit &unit = plan.tasks[index].unit;
          progress.show(++done, pending.size(), unit.file);
          if (std::optional<Reply> reply = bytes ? decode<Reply>(*bytes) : std::nullopt)
            return accept(index, std::move(*reply));
          execution.outcomes[index].incomplete = {
              unit.file, bytes ? "its job gave no result" : llvm::toString(bytes.takeError())};
          if (headerFor(index))
            suspects.push_back(index);
        });
    return suspects;
  }

  void accept(size_t index, Reply reply) {
    execution.outcomes[index] = std::move(reply.outcome);
    ++(reply.route == Route::StoredModule ? execution.storedModules : execution.parsed);
    execution.parsedFromSharedHeaders += reply.route == Route::SharedHeaders;
  }

  // The rest runs in a job's process.

  Reply check(size_t index, const PrecompiledHeader *header) {
    const Task &task = plan.tasks[index];
    Reply reply{{}, Route::StoredModule};
    std::optional<UnitCache::Entry> entry = entries[index];
    std::optional<ir::Module> module = entry ? cache.loadModule(*entry) : std::nullopt;
    if (!module) {
      std::optional<Parsed> parsed = header ? parseFrom(*header, task.unit) : std::nullopt;
      reply.route = parsed ? Route::SharedHeaders : Route::FullParse;
      if (!parsed)
        parsed = parse(task.unit, parseOptions);
      entry = cache.save(task.unit, *parsed);
      module = std::move(parsed->module);
    }

    reply.outcome.incomplete = entry->incomplete;
    if (options.dumpIr) {
      llvm::raw_string_ostream os(reply.outcome.printedIr);
      ir::print(*module, os);
    } else {
      analyzeModule(*module, task.config->settings, reply.outcome);
      cache.saveOutcome(*entry, task.config->settings, reply.outcome);
    }
    return reply;
  }

  /// Gives up on errors that the precompiled header may have caused, such as a second definition
  /// from a system header without a guard.
  std::optional<Parsed> parseFrom(const PrecompiledHeader &header, const Unit &unit) const {
    ParseOptions withHeader = parseOptions;
    withHeader.precompiledHeader = header.path;
    Parsed parsed = parse(unit, withHeader);
    if (!parsed.incomplete.reason.empty())
      return std::nullopt;
    mergeInputs(parsed.inputs, unpackInputs(header.inputs));
    return parsed;
  }

  void analyzeModule(const ir::Module &module, const Settings &settings, Outcome &outcome) const {
    for (const ir::Gap &gap : module.gaps)
      if (gap.kind == ir::Gap::Kind::UnknownConstruct)
        ++outcome.unknownConstructs[gap.detail];
    report::Sources sources;
    outcome.analysis = runChecks(module, modelSets.at(settings.modelFiles), settings,
                                 [&](llvm::StringRef path) { return sources.text(path); });
  }

  const Plan &plan;
  const Options &options;
  Progress progress;
  FileStates files;
  UnitCache cache;
  ParseOptions parseOptions;
  std::map<Strings, models::ModelSet> modelSets;
  std::vector<std::optional<UnitCache::Entry>> entries;
  Execution execution;
};

} // namespace

llvm::Expected<Execution> execute(const Plan &plan, const Options &options) {
  return Executor(plan, options).run();
}

} // namespace streamtidy::driver
