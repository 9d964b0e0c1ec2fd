// Each file has been judged alone. A finding from that stands unless the linked run refutes it, by
// following its function in full and reporting nothing there.

#include "driver/run/WholeProgram.h"

#include "driver/run/Analyzer.h"
#include "driver/run/Jobs.h"
#include "driver/run/Programs.h"

#include <llvm/ADT/StringSet.h>

namespace streamtidy::driver {
namespace {

/// Keeps the cost of a commit from growing with the project.
constexpr size_t MostNeighbours = 16;

struct Member {
  const Task *task = nullptr;
  std::optional<UnitCache::Entry> entry;
  ir::Interface interface;
};

/// One analysis of a program. There are several when its folders are configured differently.
struct Pass {
  const Program *program = nullptr;
  std::vector<size_t> tasks; ///< Those with these settings.
  Settings settings;
  UnitCache::Entry entry; ///< Stands for the linked module.
};

bool holdsSomewhere(const Finding &finding,
                    llvm::function_ref<bool(const SourcePosition &)> predicate) {
  return predicate(finding.position) ||
         llvm::any_of(finding.notes, [&](const Note &note) { return predicate(note.position); });
}

class ProgramChecker {
public:
  ProgramChecker(const Plan &plan, llvm::ArrayRef<std::optional<UnitCache::Entry>> entries,
                 UnitCache &cache, Execution &execution)
      : plan(plan), cache(cache), execution(execution) {
    for (const auto &[task, entry] : llvm::zip_equal(plan.tasks, entries))
      members.push_back({&task, entry, entry ? cache.loadInterface(*entry) : ir::Interface()});
  }

  void addCached(const Plan &project) {
    llvm::StringSet<> own;
    for (const Task &task : plan.tasks)
      own.insert(task.unit.file);
    for (const Task &task : project.tasks)
      if (auto entry = own.contains(task.unit.file) ? std::nullopt : cache.find(task.unit))
        members.push_back({&task, entry, cache.loadInterface(*entry)});
  }

  llvm::Error run(unsigned parallelism) {
    const std::vector<Program> programs = findPrograms();
    execution.programs = programs.size();
    std::vector<Pass> pending;
    for (const Program &program : programs)
      for (Pass &pass : passesOf(program)) {
        if (std::optional<Outcome> outcome = cache.loadOutcome(pass.entry, pass.settings))
          accept(pass, std::move(*outcome));
        else if (llvm::Error error = analyzer.prepare(pending.emplace_back(pass).settings))
          return error;
      }

    // The largest program, which would end last, may use every core, and the others less.
    const auto threadsFor = [&](const Pass &pass) -> unsigned {
      return llvm::divideCeil(parallelism * pass.program->units.size(),
                              pending.front().program->units.size());
    };
    runJobs(
        pending.size(), parallelism,
        [&](size_t job) { return encode(check(pending[job], threadsFor(pending[job]))); },
        [&](size_t job, llvm::Expected<std::string> bytes) {
          auto outcome = decodeReply<Outcome>(std::move(bytes));
          accept(pending[job],
                 outcome ? std::move(*outcome)
                         : Outcome{.incomplete = {"", llvm::toString(outcome.takeError())}});
        },
        parallelism > 1 ? JobThreads::Several : JobThreads::One);
    return llvm::Error::success();
  }

private:
  bool isNeighbour(size_t member) const { return member >= plan.tasks.size(); }

  /// The largest first.
  std::vector<Program> findPrograms() {
    std::vector<LinkUnit> units;
    units.reserve(members.size());
    for (const Member &member : members)
      units.push_back({member.task->unit.file, member.task->target, &member.interface});
    std::vector<Program> programs;
    for (const Program &whole : groupPrograms(units))
      if (!isNeighbour(whole.units.front()))
        programs.push_back(isNeighbour(whole.units.back())
                               ? neighbourhood(whole, plan.tasks.size(), MostNeighbours)
                               : whole);
    for (const Program &program : programs)
      for (const size_t unit : program.units)
        if (const auto &entry = members[unit].entry; entry && isNeighbour(unit)) {
          ++execution.cachedNeighbours;
          addSources(*entry, plan.root, execution.sources);
        }
    llvm::stable_sort(programs, [](const Program &a, const Program &b) {
      return a.units.size() > b.units.size();
    });
    return programs;
  }

  std::vector<Pass> passesOf(const Program &program) const {
    Strings digests;
    for (size_t unit : program.units) {
      const std::optional<UnitCache::Entry> &entry = members[unit].entry;
      if (!entry || entry->digest.empty() || program.units.size() == 1)
        return {};
      digests.push_back(entry->digest);
    }
    Strings focus;
    if (isNeighbour(program.units.back())) {
      focus.assign(plan.files.begin(), plan.files.end());
      for (const Task &task : plan.tasks)
        focus.push_back(task.unit.file);
    }
    std::vector<Pass> passes;
    for (size_t task : program.units) {
      if (isNeighbour(task))
        continue;
      Settings settings = plan.tasks[task].config->settings;
      settings.focus = focus;
      if (!focus.empty())
        settings.waits = WaitTrials::None;
      auto pass = llvm::find_if(passes, [&](const Pass &p) { return p.settings == settings; });
      if (pass != passes.end())
        pass->tasks.push_back(task);
      else
        passes.push_back({&program, {task}, settings, {Store::key(digests, program.providers)}});
    }
    return passes;
  }

  /// Runs in a job.
  Outcome check(const Pass &pass, unsigned threads) {
    std::vector<ir::LinkInput> inputs;
    for (const auto &[unit, providers] :
         llvm::zip_equal(pass.program->units, pass.program->providers)) {
      const std::optional<UnitCache::Entry> &entry = members[unit].entry;
      std::optional<ir::Module> module = entry ? cache.loadModule(*entry) : std::nullopt;
      if (!module && !isNeighbour(unit))
        return {
            .incomplete = {
                "", "its program's IR left the cache during the run; try a larger --cache-size"}};
      inputs.push_back({std::move(module).value_or(ir::Module()), providers});
    }
    Outcome outcome =
        analyzer.run(ir::link(std::move(inputs)), pass.settings, execution.sources, threads);
    cache.saveOutcome(pass.entry, pass.settings, outcome);
    return outcome;
  }

  void accept(const Pass &pass, Outcome outcome) {
    if (!outcome.incomplete.reason.empty()) {
      for (size_t task : pass.tasks)
        execution.outcomes[task].incomplete = {plan.tasks[task].unit.file,
                                               outcome.incomplete.reason};
      return;
    }
    dropRefuted(pass, outcome.analysis);
    std::vector<Finding> findings = std::exchange(outcome.analysis.findings, {});
    if (const Strings &focus = pass.settings.focus; focus.empty())
      replaceStatistics(pass, std::move(outcome));
    else
      llvm::erase_if(findings, [&](const Finding &finding) {
        return !holdsSomewhere(
            finding, [&](const SourcePosition &at) { return llvm::is_contained(focus, at.file); });
      });
    handOut(pass, std::move(findings));
  }

  /// What the linked run reports itself goes too, since its wording knows more.
  void dropRefuted(const Pass &pass, const AnalysisResult &linked) {
    const llvm::StringSet<> doubted(llvm::from_range, linked.doubtedFunctions);
    std::set<SourcePosition> reported;
    for (const Finding &finding : linked.findings) {
      reported.insert(finding.position);
      for (const Note &note : finding.notes)
        if (note.isOperation)
          reported.insert(note.position);
    }
    for (size_t task : pass.tasks)
      llvm::erase_if(execution.outcomes[task].analysis.findings, [&](const Finding &finding) {
        return !doubted.contains(finding.function) || reported.contains(finding.position);
      });
  }

  void replaceStatistics(const Pass &pass, Outcome linked) {
    for (size_t task : pass.tasks) {
      Outcome &own = execution.outcomes[task];
      Outcome next = std::exchange(linked, {});
      next.analysis.findings = std::move(own.analysis.findings);
      next.incomplete = std::move(own.incomplete);
      llvm::append_range(next.changedFiles, own.changedFiles);
      own = std::move(next);
    }
  }

  /// A finding goes to the task of its file, whose filters then apply; any other to the first.
  void handOut(const Pass &pass, std::vector<Finding> findings) {
    std::map<llvm::StringRef, std::optional<size_t>> owners;
    for (size_t unit : pass.program->units)
      if (!isNeighbour(unit))
        owners[plan.tasks[unit].unit.file] = std::nullopt;
    for (size_t task : pass.tasks)
      owners[plan.tasks[task].unit.file] = task;
    for (Finding &finding : findings) {
      auto owner = owners.find(finding.position.file);
      if (std::optional<size_t> task = owner == owners.end() ? pass.tasks.front() : owner->second)
        execution.outcomes[*task].analysis.findings.push_back(std::move(finding));
    }
  }

  const Plan &plan;
  UnitCache &cache;
  Execution &execution;
  std::vector<Member> members; ///< The plan's tasks, then their neighbours from the cache.
  Analyzer analyzer;
};

} // namespace

llvm::Error checkPrograms(const Plan &plan, const Plan &project,
                          llvm::ArrayRef<std::optional<UnitCache::Entry>> entries, UnitCache &cache,
                          unsigned parallelism, Execution &execution) {
  ProgramChecker checker(plan, entries, cache, execution);
  checker.addCached(project);
  return checker.run(parallelism);
}

} // namespace streamtidy::driver
