// Turns the outcomes of a run into its output, its files and its exit status.

#include "driver/cli/Publish.h"

#include "driver/Embedded.h"
#include "driver/cli/Outputs.h"
#include "driver/cli/Statistics.h"
#include "frontend/ThirdParty.h"
#include "ir/Dynamic.h"
#include "report/Coverage.h"
#include "report/Fixes.h"
#include "report/GitLab.h"
#include "report/Sarif.h"
#include "report/Text.h"
#include "report/html/Page.h"

#include <llvm/Support/WithColor.h>

namespace streamtidy::driver {
namespace {

bool isInPython(const Task &task) { return ir::dynamic::isPythonFile(task.unit.file); }

class Publisher {
public:
  Publisher(const Plan &plan, const Execution &execution, const Options &options)
      : plan(plan), execution(execution), options(options) {
    report.root = plan.root;
    report.allowsIncomplete = options.allowIncomplete;
    collectResults();
    collectIncomplete();
    collectCoverage();
  }

  llvm::Expected<ExitStatus> run(report::Baseline baseline) {
    if (!options.writeBaseline.empty()) {
      baseline = report::Baseline::of(report, sources);
      if (llvm::Error error = writeUserFile(options.writeBaseline, baseline.toJson()))
        return error;
    }
    hidden.byBaseline = baseline.removeKnown(report, sources);
    printReport();
    printStale(baseline);
    if (llvm::Error error = handleFixes())
      return error;

    for (const std::string &file : changedFiles)
      warn(report::relativePath(file, plan.root) +
           " changed during the run, so its findings may be out of date and have no fixes");
    if (options.showWaits && llvm::any_of(plan.tasks, isInPython))
      warn("--show-waits leaves out the waits in Python files");
    printUnfittedModels();
    bool hasModelErrors = printModelErrors();
    printUnreadHeaders(plan, execution, options);
    printIncomplete(report, report.failsOnIncomplete(), llvm::errs());
    if (options.stats)
      printStatistics(plan, execution, llvm::errs());
    if (!options.quiet && !options.dumpIr) {
      if (llvm::count_if(plan.tasks, isInPython) < std::ssize(plan.tasks))
        llvm::errs() << "streamtidy: " << coverage.summary() << '\n';
      llvm::errs() << "streamtidy: " << summarize(plan, execution, report, hidden) << '\n';
    }
    if (hasModelErrors || report.failsOnIncomplete())
      return ExitStatus::Failure;
    return llvm::any_of(report.results, [](const report::Result &result) { return result.isError; })
               ? ExitStatus::FindingsAreErrors
               : ExitStatus::Success;
  }

private:
  using Key = std::pair<SourcePosition, std::string>;

  /// A header's finding comes from every unit that includes it, and is kept once.
  void collectResults() {
    std::map<Key, report::Result> shown;
    std::set<Key> suppressed;
    std::set<Key> filtered;
    for (const auto &[task, outcome] : llvm::zip_equal(plan.tasks, execution.outcomes)) {
      const report::FilterOptions &filters = task.config->filters;
      auto wasAskedFor = [&, &unit = task.unit](llvm::StringRef file) {
        return file == unit.file || plan.files.contains(file);
      };
      for (const Finding &finding : outcome.analysis.findings) {
        Key key(finding.position, finding.check);
        if (sources.isSuppressed(finding)) {
          suppressed.insert(key);
        } else if (!report::passesFilters(finding, filters, wasAskedFor)) {
          filtered.insert(key);
        } else {
          report::Result &result = shown.try_emplace(key, report::Result{finding}).first->second;
          result.isError |= report::isPromotedToError(finding, filters);
          // Another unit may have a caller or an instance for which the fix is not safe.
          if (result.finding.fix != finding.fix)
            result.finding.fix.clear();
          if (!outcome.incomplete.reason.empty())
            fromBrokenUnits.insert(key);
        }
      }
      changedFiles.insert(outcome.changedFiles.begin(), outcome.changedFiles.end());
    }
    for (auto &[key, result] : shown) {
      dropIfOutdated(result.finding.fix);
      for (Note &note : result.finding.notes)
        dropIfOutdated(note.fix);
      report::matchLineEndings(result.finding, sources);
      report.results.push_back(std::move(result));
    }
    hidden.byNolint = suppressed.size();
    hidden.byFilters = filtered.size();
  }

  /// An edit's offsets are those of the bytes that were analysed.
  void dropIfOutdated(std::vector<Edit> &fix) {
    for (const Edit &edit : fix) {
      const auto analysed = execution.sources.find(edit.file);
      if (analysed == execution.sources.end() ||
          analysed->second != hashContents(sources.text(edit.file).value_or(""))) {
        changedFiles.insert(edit.file);
        return fix.clear();
      }
      hashesByRealPath[realPath(edit.file)] = analysed->second;
    }
  }

  void collectIncomplete() {
    std::map<std::string, report::Incomplete> byFile;
    for (const report::Incomplete &incomplete : plan.unreadable)
      byFile.emplace(incomplete.file, incomplete);
    for (const Outcome &outcome : execution.outcomes)
      if (!outcome.incomplete.reason.empty())
        byFile.emplace(outcome.incomplete.file, outcome.incomplete);
    llvm::append_range(report.incomplete, llvm::make_second_range(byFile));
  }

  /// Of the code in which findings would be shown, without other people's headers.
  void collectCoverage() {
    for (const auto &[task, outcome] : llvm::zip_equal(plan.tasks, execution.outcomes)) {
      const auto wasAskedFor = [&](llvm::StringRef file) {
        return file == task.unit.file || plan.files.contains(file);
      };
      const auto isUsers = [&](const SourcePosition &position) {
        return (wasAskedFor(position.file) ||
                !frontend::isThirdParty(position.file, task.unit.file)) &&
               report::passesFilters({.position = position}, task.config->filters, wasAskedFor);
      };
      for (const StreamOperation &operation : outcome.analysis.operations)
        if (isUsers(operation.position))
          coverage.add(operation);
      for (const Wait &wait : outcome.analysis.waits)
        if (isUsers(wait.position))
          coverage.add(wait);
    }
  }

  void printReport() {
    llvm::raw_ostream &os = llvm::outs();
    std::optional<bool> useColor = options.useColor;
    if (!useColor && !plan.tasks.empty())
      useColor = plan.tasks.front().config->useColor;
    os.enable_colors(useColor.value_or(os.has_colors() && !std::getenv("NO_COLOR")));

    for (const Outcome &outcome : execution.outcomes)
      os << outcome.printedIr;
    if (options.format == Format::Sarif)
      report::writeSarif(report, describeTool(), sources, os);
    else if (options.format == Format::GitLab)
      report::writeGitLab(report, sources, os);
    else if (options.format == Format::Html)
      report::writeHtml(report, describeTool(),
                        {summarize(plan, execution, report, hidden), coverage.counts()}, sources,
                        os);
    else
      report::writeText(report, sources, os);
    // A machine-readable format has standard output to itself.
    if (options.showWaits)
      coverage.printWaits(sources, options.format == Format::Text ? os : llvm::errs());
    os.flush();
    for (const Note &problem : sources.takeNolintErrors())
      sources.print(llvm::errs(), problem.position, report::Severity::Warning,
                    problem.message + " [clang-tidy-nolint]");
  }

  /// Only a warning, since the run may lack the overload that the model is for.
  void printUnfittedModels() const {
    std::map<std::string, std::string> verdicts;
    for (const Outcome &outcome : execution.outcomes)
      for (const auto &[position, function] : outcome.parameterLists)
        if (std::string &known = verdicts.emplace(position, function).first->second;
            function.empty())
          known.clear();
    for (const auto &[position, function] : verdicts)
      if (!function.empty())
        warn(position + ": its 'parameters' fit no overload of '" + llvm::Twine(function) +
             "' that is in use");
  }

  /// Returns whether there were any.
  bool printModelErrors() const {
    std::set<std::string> errors;
    for (const Outcome &outcome : execution.outcomes)
      errors.insert(outcome.analysis.modelErrors.begin(), outcome.analysis.modelErrors.end());
    for (const std::string &error : errors)
      llvm::WithColor::error(llvm::errs(), "streamtidy") << error << '\n';
    return !errors.empty();
  }

  static report::Tool describeTool() {
    report::Tool tool{STREAMTIDY_VERSION};
    for (const CheckInfo &check : allChecks())
      tool.rules.push_back({check.name, check.summary, checkPage(check.name)});
    return tool;
  }

  /// An entry is stale only if this run would have shown its finding.
  void printStale(const report::Baseline &baseline) const {
    if (!options.config.lineFilter.empty() || plan.tasks.empty())
      return;
    const Settings &settings = plan.tasks.front().config->settings;
    for (const report::Baseline::Entry &entry : baseline.entries()) {
      std::string file = absolutePath(entry.file, plan.root);
      bool wasAnalysed = isHeaderFile(file)
                             ? plan.coversProject && report.incomplete.empty()
                             : (plan.coversProject && !ir::dynamic::isPythonFile(file)) ||
                                   plan.files.contains(file);
      if (wasAnalysed && !isIncomplete(file) &&
          (llvm::is_contained(settings.checks, entry.check) ||
           llvm::is_contained(settings.strictChecks, entry.check)))
        llvm::WithColor::note(llvm::errs(), "streamtidy")
            << "stale baseline entry: " << entry.file << ": " << entry.function << ": "
            << entry.code << " [" << entry.check << "]\n";
    }
  }

  bool isIncomplete(llvm::StringRef file) const {
    return llvm::any_of(report.incomplete, [&](const auto &item) { return item.file == file; });
  }

  llvm::Error handleFixes() {
    if (!options.exportFixes.empty()) {
      std::string yaml =
          report::exportFixes(report, plan.files.size() == 1 ? *plan.files.begin() : "");
      if (options.exportFixes == "-")
        llvm::outs() << yaml;
      else if (llvm::Error error = writeUserFile(options.exportFixes, yaml))
        return error;
    }
    return options.fix ? applyFixes() : llvm::Error::success();
  }

  llvm::Error applyFixes() {
    report::FixSet fixes(sources);
    size_t offered = 0;
    size_t applied = 0;
    size_t withheld = 0;
    std::map<std::string, size_t> appliedByFile;
    for (const report::Result &result : report.results) {
      const std::vector<Edit> *fix = report::chooseFix(result.finding, options.fixNotes);
      if (!fix)
        continue;
      ++offered;
      // One file may be reached by two paths.
      std::vector<Edit> edits = *fix;
      for (Edit &edit : edits)
        edit.file = realPath(edit.file);
      if (!options.fixErrors &&
          fromBrokenUnits.contains({result.finding.position, result.finding.check}))
        ++withheld;
      else if (fixes.add(edits))
        ++appliedByFile[edits.front().file];
    }
    llvm::Error errors = llvm::Error::success();
    for (const auto &[file, text] : fixes.editedFiles()) {
      if (hashContents(readFile(file).value_or("")) != hashesByRealPath.at(file))
        changedFiles.insert(file);
      else if (llvm::Error error = writeUserFile(file, text))
        errors = llvm::joinErrors(std::move(errors), std::move(error));
      else
        applied += appliedByFile[file];
    }
    if (offered > 0)
      llvm::errs() << "streamtidy: applied " << applied << " of " << offered << " suggested fixes"
                   << (withheld > 0 ? "; files with parse errors need --fix-errors\n" : "\n");
    return errors;
  }

  const Plan &plan;
  const Execution &execution;
  const Options &options;
  report::Sources sources;
  report::Report report;
  report::Coverage coverage;
  Hidden hidden;
  std::set<Key> fromBrokenUnits;
  std::set<std::string> changedFiles;
  Inputs hashesByRealPath; ///< Of the files that have fixes.
};

} // namespace

llvm::Expected<report::Baseline> loadBaseline(const Options &options) {
  if (options.baseline.empty() || options.baseline == options.writeBaseline)
    return report::Baseline();
  std::optional<std::string> text = readFile(options.baseline);
  if (!text)
    return failure("cannot read the baseline '" + options.baseline +
                   "'; create it with --write-baseline");
  auto baseline = report::Baseline::fromJson(*text);
  if (!baseline)
    return llvm::createFileError(options.baseline, baseline.takeError());
  return baseline;
}

llvm::Expected<ExitStatus> publish(const Plan &plan, const Execution &execution,
                                   report::Baseline baseline, const Options &options) {
  return Publisher(plan, execution, options).run(std::move(baseline));
}

} // namespace streamtidy::driver
