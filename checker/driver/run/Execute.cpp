// Gets each task's outcome the cheapest way: from the cache, from stored IR, or by parsing.

#include "driver/run/Execute.h"

#include "driver/parse/SharedHeaders.h"
#include "driver/run/Analyzer.h"
#include "driver/run/Jobs.h"
#include "driver/run/WholeProgram.h"
#include "ir/Printer.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

namespace streamtidy::driver {
namespace {

namespace fs = llvm::sys::fs;
using llvm::sys::Process;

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

/// The cache's folder if it can be written, else a temporary one for what this run itself shares.
class Workspace {
public:
  explicit Workspace(std::string cacheDirectory) : directory(std::move(cacheDirectory)) {
    if (Store(directory).isWritable())
      return;
    llvm::SmallString<128> scratch;
    directory = fs::createUniqueDirectory("streamtidy", scratch) ? "" : std::string(scratch);
    isTemporary = true;
  }
  Workspace(const Workspace &) = delete;
  ~Workspace() {
    if (isTemporary && !directory.empty())
      std::ignore = fs::remove_directories(directory);
  }

  bool isKept() const { return !isTemporary; }
  Store units() const { return Store(directory); }
  /// Apart, because they are large and tied to this machine's paths.
  Store headers() const { return Store(directory.empty() ? "" : directory + "/headers"); }

private:
  std::string directory;
  bool isTemporary = false;
};

enum class Route : uint8_t { StoredModule, SharedHeaders, FullParse, RefusedHeader };

struct Reply {
  Outcome outcome;
  Route route = Route::FullParse;
  UnitCache::Entry entry;
  Strings obstacles;   ///< See Parsed::obstacles.
  Strings significant; ///< The values of its flags that would have changed the header.
};

auto members(Reply &x) { return std::tie(x.outcome, x.route, x.entry, x.obstacles, x.significant); }

class Executor {
public:
  Executor(const Plan &plan, const Options &options, bool links)
      : plan(plan), options(options), progress(!options.quiet),
        linksPrograms(links && !options.dumpIr), workspace(options.cacheDirectory),
        cache(linksPrograms ? workspace.units() : Store(options.cacheDirectory), plan.root, files,
              foreignIrPolicy()) {
    parseOptions.skipsBodies = !isDisabled("skip-bodies");
    execution.outcomes.resize(plan.tasks.size());
    entries.resize(plan.tasks.size());
  }

  llvm::Expected<Execution> run(const Plan &project) {
    std::vector<size_t> pending = takeCachedOutcomes();
    for (size_t index : pending)
      if (llvm::Error error = analyzer.prepare(settingsOf(index)))
        return error;
    sortLongestFirst(pending);

    // What fails with hoisted headers, or crashes with any precompiled one, gets another try.
    std::vector<size_t> left = pending;
    if (!isDisabled("shared-headers") && workspace.headers().isWritable()) {
      if (!isDisabled("hoisting"))
        left = runWithHeaders(left, Placement::Hoisted);
      if (!obstacles.empty() || !misfits.empty())
        left = runWithHeaders(left, Placement::Hoisted);
      left = runWithHeaders(left, Placement::InPlace);
    }
    runTasks(left, nullptr);
    for (const std::optional<UnitCache::Entry> &entry : entries)
      if (entry)
        addSources(*entry, plan.root, execution.sources);

    if (linksPrograms) {
      progress.show(plan.tasks.size(), plan.tasks.size(), "linking and checking");
      if (llvm::Error error = checkPrograms(plan, project, entries, cache, options.jobs, execution))
        return error;
    }
    if (!pending.empty() || linksPrograms)
      for (const Store &store : {workspace.units(), workspace.headers()})
        store.prune(options.cacheBytes / 2);
    return std::move(execution);
  }

private:
  const Settings &settingsOf(size_t index) const { return plan.tasks[index].config->settings; }

  /// Returns the tasks that still need a job.
  std::vector<size_t> takeCachedOutcomes() {
    std::vector<size_t> pending;
    for (const auto &[index, task] : llvm::enumerate(plan.tasks)) {
      entries[index] = cache.find(task.unit);
      std::optional<Outcome> outcome;
      if (entries[index] && !options.dumpIr && (!linksPrograms || cache.hasModule(*entries[index])))
        outcome = cache.loadOutcome(*entries[index], settingsOf(index));
      if (outcome)
        execution.outcomes[index] = std::move(*outcome);
      else
        pending.push_back(index);
    }
    execution.cachedOutcomes = plan.tasks.size() - pending.size();
    return pending;
  }

  /// So that the run does not end waiting for one long file. Size is the estimate.
  void sortLongestFirst(std::vector<size_t> &pending) const {
    std::vector<uint64_t> sizes(plan.tasks.size());
    for (size_t index : pending)
      std::ignore = fs::file_size(plan.tasks[index].unit.file, sizes[index]);
    llvm::stable_sort(pending, [&](size_t a, size_t b) { return sizes[a] > sizes[b]; });
  }

  std::vector<size_t> runWithHeaders(llvm::ArrayRef<size_t> pending, Placement placement) {
    using Eagerness = SharedHeaders::Eagerness;
    std::vector<const Unit *> toParse;
    for (size_t index : pending)
      if (!entries[index])
        toParse.push_back(&plan.tasks[index].unit);
    SharedHeaders headers(workspace.headers(), files, scanner, parseOptions);
    if (!isDisabled("pooling"))
      headers.pool(toParse, significant);
    if (placement == Placement::Hoisted) {
      headers.hoistFor(obstacles.empty() && misfits.empty() ? toParse : misfits);
      headers.hoistAround(obstacles);
    }
    // A run that parses so few files follows an edit, and another edit of them will follow.
    bool followsEdit = workspace.isKept() && execution.parsed + toParse.size() <= 4;
    for (const Unit *unit : toParse) {
      Eagerness eagerness = Eagerness::Nothing;
      if (followsEdit)
        eagerness = cache.hasSeen(*unit) ? Eagerness::AllLeadingHeaders : Eagerness::ForcedIncludes;
      headers.add(*unit, eagerness);
    }
    execution.headersPrecompiled += headers.build(options.jobs, [&](size_t done, size_t total) {
      progress.show(done, total, "precompiling shared headers");
    });
    return runTasks(pending, &headers);
  }

  /// Returns the tasks that failed, perhaps because of their precompiled header.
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
          llvm::Expected<Reply> reply = decodeReply<Reply>(std::move(bytes));
          if (reply && reply->route == Route::RefusedHeader) {
            headers->noteRefusal(unit);
            ++execution.refusals[reply->outcome.incomplete.reason];
            if (!reply->obstacles.empty())
              obstacles[&unit] = std::move(reply->obstacles);
            if (!reply->significant.empty())
              misfits.push_back(&unit);
            significant.insert(reply->significant.begin(), reply->significant.end());
            return suspects.push_back(index);
          }
          if (reply)
            return accept(index, std::move(*reply));
          execution.outcomes[index].incomplete = {unit.file, llvm::toString(reply.takeError())};
          entries[index].reset();
          if (headerFor(index))
            suspects.push_back(index);
        });
    return suspects;
  }

  void accept(size_t index, Reply reply) {
    execution.outcomes[index] = std::move(reply.outcome);
    entries[index] = std::move(reply.entry);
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
      std::optional<Parsed> parsed;
      if (header) {
        ParseOptions withHeader = parseOptions;
        Inputs inputs;
        if (const FlagValues own = header->startFrom(task.unit, withHeader, inputs); !own.empty())
          return {.outcome = {.incomplete = {.reason = "'" + *own.begin() +
                                                       "' in its flags changes shared headers"}},
                  .route = Route::RefusedHeader,
                  .significant = {own.begin(), own.end()}};
        parsed = parse(task.unit, withHeader);
        mergeInputs(parsed->inputs, inputs);
      }
      // The precompiled header may have caused an error, such as a second definition from a system
      // header without a guard.
      if (parsed && !parsed->incomplete.reason.empty()) {
        if (!header->hoisted.empty())
          return {{.incomplete = parsed->incomplete}, Route::RefusedHeader, {}, parsed->obstacles};
        parsed.reset();
      }
      reply.route = parsed ? Route::SharedHeaders : Route::FullParse;
      if (!parsed)
        parsed = parse(task.unit, parseOptions);
      entry = cache.save(task.unit, *parsed, linksPrograms);
      module = std::move(parsed->module);
    }

    if (options.dumpIr) {
      llvm::raw_string_ostream os(reply.outcome.printedIr);
      ir::print(*module, os);
    } else {
      reply.outcome =
          analyzer.run(*module, settingsOf(index), unpackInputs(entry->sources, plan.root));
      cache.saveOutcome(*entry, settingsOf(index), reply.outcome);
    }
    reply.outcome.incomplete = entry->incomplete;
    reply.entry = std::move(*entry);
    return reply;
  }

  const Plan &plan;
  const Options &options;
  Progress progress;
  bool linksPrograms;
  Workspace workspace;
  FileStates files;
  IncludeScanner scanner;
  UnitCache cache;
  ParseOptions parseOptions;
  Analyzer analyzer;
  std::vector<std::optional<UnitCache::Entry>> entries;
  std::map<const Unit *, Strings> obstacles;
  std::vector<const Unit *> misfits; ///< Their own flags would have changed their pool's header.
  FlagValues significant;
  Execution execution;
};

} // namespace

llvm::Expected<Execution> execute(const Plan &plan, const Plan &project, const Options &options) {
  return Executor(plan, options, options.wholeProgram || !project.tasks.empty()).run(project);
}

} // namespace streamtidy::driver
