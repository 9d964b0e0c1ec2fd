// What a run says about itself on standard error.

#include "driver/cli/Summary.h"

#include "driver/cli/Statistics.h"
#include "report/Text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/WithColor.h>

namespace streamtidy::driver {
namespace {

/// `a.cu`, or `a.cu and 2 more files`.
std::string nameFirst(const std::set<std::string> &files, const std::string &root) {
  return report::relativePath(*files.begin(), root) +
         (files.size() > 1 ? " and " + countOf(files.size() - 1, "more file") : "");
}

} // namespace

std::string countOf(size_t count, llvm::StringRef noun) {
  return llvm::formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s");
}

void printOmissions(const Plan &plan, const Translator &translator, const Options &options) {
  // A hook that checks a few files passes the same globs each time.
  if (options.files.empty() || !options.quiet)
    for (const std::string &glob : plan.unusedExcludes)
      warn("--exclude='" + glob + "' matches no source file");
  for (const auto &[flag, files] : translator.filesByIgnoredFlag)
    warn("cannot follow '" + flag + "', so code that depends on it is not analysed in " +
         nameFirst(files, plan.root));
  if (!plan.foreignFiles.empty() && !options.quiet)
    llvm::WithColor::note(llvm::errs(), "streamtidy")
        << "skipping what is not C, C++ or CUDA: " << nameFirst(plan.foreignFiles, plan.root)
        << '\n';
}

void printUnreadHeaders(const Plan &plan, const Execution &execution, const Options &options) {
  if (options.shard.count > 1 || plan.tasks.empty())
    return;
  for (const std::string &file : plan.files) {
    const auto isFile = [&](const std::string &source) {
      return llvm::sys::path::filename(source) == llvm::sys::path::filename(file) &&
             llvm::sys::fs::equivalent(source, file);
    };
    if (isHeaderFile(file) && file.starts_with(plan.root) &&
        llvm::none_of(plan.tasks, [&](const Task &task) { return task.unit.file == file; }) &&
        llvm::none_of(llvm::make_first_range(execution.sources), isFile))
      warn(report::relativePath(file, plan.root) +
           " was not analysed: with its flags, the source that names it does not include it");
  }
}

void printIncomplete(const report::Report &report, bool isError, llvm::raw_ostream &os) {
  std::map<std::string, Strings> filesByReason;
  for (const report::Incomplete &incomplete : report.incomplete)
    filesByReason[report::describe(incomplete)].push_back(
        report::relativePath(incomplete.file, report.root));
  for (const auto &[reason, files] : filesByReason) {
    if (isError)
      llvm::WithColor::error(os, "streamtidy");
    else
      llvm::WithColor::warning(os, "streamtidy");
    if (files.size() == 1) {
      os << files.front() << " was not fully analysed: " << reason << '\n';
      continue;
    }
    os << files.size() << " files were not fully analysed: " << reason << '\n';
    for (const std::string &file : files)
      os << "  " << file << '\n';
  }
}

static size_t countFiles(const Plan &plan) {
  std::set<llvm::StringRef> files;
  for (const Task &task : plan.tasks)
    files.insert(task.unit.file);
  for (const report::Incomplete &incomplete : plan.unreadable)
    files.insert(incomplete.file);
  return files.size();
}

std::string summarize(const Plan &plan, const Execution &execution, const report::Report &report,
                      const Hidden &hidden) {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << countOf(report.results.size(), "finding") << " in " << countOf(countFiles(plan), "file");

  auto mention = [&](size_t count, llvm::StringRef what) {
    if (count > 0)
      os << "; " << count << ' ' << what;
  };
  mention(llvm::count_if(report.results, [](const auto &result) { return result.isError; }),
          "treated as errors");
  mention(hidden.byNolint, "suppressed by NOLINT");
  mention(hidden.byFilters, "filtered out");
  mention(hidden.byBaseline, "in the baseline");
  mention(plan.excludedFiles.size(), "excluded");
  mention(report.incomplete.size(), "not fully analysed");
  if (size_t count = spentBudgets(execution).size())
    os << "; " << countOf(count, "function") << " explored only in part (see --stats)";
  return text;
}

} // namespace streamtidy::driver
