// Most Python files cannot matter, which their words show. Those are neither parsed nor cached.

#include "driver/run/Python.h"

#include "driver/cache/UnitCache.h"
#include "driver/run/Analyzer.h"
#include "driver/run/Jobs.h"
#include "frontend/python/Frontend.h"
#include "ir/Printer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

namespace streamtidy::driver {
namespace {

namespace python = frontend::python;
using python::Interests;

/// Says of each identifier which roles in `names.yaml` it has.
class Vocabulary {
public:
  explicit Vocabulary(const models::Names &names) {
    using enum python::Interest;
    for (const auto &[role, interest] :
         {std::pair("python-order", Order), std::pair("python-version", Version),
          std::pair("python-library", Library), std::pair("python-hook", Hook),
          std::pair("python-zero", Zero), std::pair("python-ordinal", Ordinal),
          std::pair("python-placement", Placement), std::pair("python-tested", Tested),
          std::pair("python-stream", Stream), std::pair("python-wait", Wait),
          std::pair("python-block", Block)})
      for (const llvm::StringRef word : names.wordsOf(role))
        (word.starts_with("=") ? identifiers[word.drop_front()] : endings[word]) |= interest;
  }

  Interests interestOf(llvm::StringRef identifier) const {
    if (identifier.empty())
      return 0;
    Interests interests = identifiers.lookup(identifier);
    for (const auto &[ending, interest] : endings)
      if (llvm::toLower(identifier.back()) == ending.back() &&
          identifier.ends_with_insensitive(ending))
        interests |= interest;
    return interests;
  }

private:
  llvm::StringMap<Interests> identifiers;
  std::map<llvm::StringRef, Interests> endings;
};

struct Reply {
  Outcome outcome;
  std::string sources;
};

auto members(Reply &x) { return std::tie(x.outcome, x.sources); }

Parsed parsePython(const Task &task, const Vocabulary &vocabulary) {
  Parsed parsed;
  const python::Environment environment{
      .read =
          [&](const std::string &path) {
            std::optional<std::string> text = readFile(path);
            parsed.inputs[path] = text ? hashContents(*text) : Absent;
            return text;
          },
      .exists =
          [&](const std::string &path) {
            const auto [entry, isNew] = parsed.inputs.try_emplace(path);
            if (isNew)
              entry->second = llvm::sys::fs::exists(path) ? Present : Absent;
            return entry->second != Absent;
          },
      .interestOf = [&](llvm::StringRef word) { return vocabulary.interestOf(word); }};
  // Their words decide what is lowered.
  for (const std::string &file : task.config->settings.modelFiles)
    environment.read(file);
  const std::string &file = task.unit.file;
  python::Lowered lowered = python::lower(file, environment.read(file).value_or(""), environment);
  parsed.module = std::move(lowered.module);
  if (const ir::Location error = lowered.syntaxError; error.isValid()) {
    parsed.incomplete = {file,
                         file.ends_with(".pyx") ? "it has Cython that is not read"
                                                : "it has a syntax error",
                         {{{file, error.line, error.column, error.offset}, "cannot parse this"}}};
    for (const ir::Gap &gap : parsed.module.gaps)
      if (gap.kind == ir::Gap::Kind::BrokenFunction)
        parsed.incomplete.skippedFunctions.push_back(gap.detail);
  }
  return parsed;
}

class PythonRun {
public:
  PythonRun(Plan &plan, const Options &options, Execution &execution)
      : plan(plan), options(options), execution(execution), store(options.cacheDirectory),
        cache(store, plan.root, files, ForeignIr::Never) {}

  llvm::Error run() {
    std::vector<size_t> pending;
    for (PythonTask &each : plan.pythonTasks) {
      const Settings &settings = each.task.config->settings;
      if (!settings.hasChecks())
        continue;
      if (llvm::Error error = analyzer.prepare(settings))
        return error;
      const size_t index = plan.tasks.size();
      each.task.unit.flags = settings.modelFiles;
      plan.tasks.push_back(each.task);
      execution.outcomes.emplace_back();
      if (each.isNamed)
        named.insert(index);
      const Vocabulary &vocabulary =
          vocabularies.try_emplace(settings.modelFiles, analyzer.modelsFor(settings).names())
              .first->second;
      const std::optional<std::string> text = readFile(each.task.unit.file);
      if (!text)
        accept(index, {{.incomplete = {each.task.unit.file, "it cannot be read"}}});
      else if ((each.isNamed ||
                python::mayMatter(
                    *text, [&](llvm::StringRef word) { return vocabulary.interestOf(word); })) &&
               !takeCached(index))
        pending.push_back(index);
    }
    runJobs(
        pending.size(), options.jobs,
        [&](size_t job) { return encode(check(plan.tasks[pending[job]])); },
        [&](size_t job, llvm::Expected<std::string> bytes) {
          llvm::Expected<Reply> reply = decodeReply<Reply>(std::move(bytes));
          ++execution.parsed;
          if (reply)
            accept(pending[job], std::move(*reply));
          else
            execution.outcomes[pending[job]].incomplete = {plan.tasks[pending[job]].unit.file,
                                                           llvm::toString(reply.takeError())};
        });
    if (!pending.empty())
      store.prune(options.cacheBytes / 2);
    return llvm::Error::success();
  }

private:
  bool takeCached(size_t index) {
    const Task &task = plan.tasks[index];
    const std::optional<UnitCache::Entry> entry =
        options.dumpIr ? std::nullopt : cache.find(task.unit);
    std::optional<Outcome> outcome =
        entry ? cache.loadOutcome(*entry, task.config->settings) : std::nullopt;
    if (!outcome)
      return false;
    ++execution.cachedOutcomes;
    accept(index, {std::move(*outcome), entry->sources});
    return true;
  }

  void accept(size_t index, Reply reply) {
    reply.outcome.incomplete.isTolerated =
        !named.contains(index) || plan.tasks[index].unit.file.ends_with(".pyx");
    execution.outcomes[index] = std::move(reply.outcome);
    addSources({.sources = std::move(reply.sources)}, plan.root, execution.sources);
  }

  /// Runs in a job's process.
  Reply check(const Task &task) {
    const Settings &settings = task.config->settings;
    const Parsed parsed = parsePython(task, vocabularies.at(settings.modelFiles));
    const UnitCache::Entry entry = cache.save(task.unit, parsed, false);
    Outcome outcome;
    if (options.dumpIr) {
      llvm::raw_string_ostream os(outcome.printedIr);
      ir::print(parsed.module, os);
    } else {
      if (llvm::any_of(parsed.module.functions, std::mem_fn(&ir::Function::isExternal)))
        outcome = analyzer.run(parsed.module, settings, unpackInputs(entry.sources, plan.root));
      cache.saveOutcome(entry, settings, outcome);
    }
    outcome.incomplete = parsed.incomplete;
    return {std::move(outcome), entry.sources};
  }

  Plan &plan;
  const Options &options;
  Execution &execution;
  Store store;
  FileStates files;
  UnitCache cache;
  Analyzer analyzer;
  std::map<Strings, Vocabulary> vocabularies; ///< By the model files.
  std::set<size_t> named;
};

} // namespace

llvm::Error checkPythonFiles(Plan &plan, const Options &options, Execution &execution) {
  return PythonRun(plan, options, execution).run();
}

} // namespace streamtidy::driver
