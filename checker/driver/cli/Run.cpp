// The `streamtidy` command, from its parsed options to its exit status.

#include "driver/cli/Run.h"

#include "driver/Embedded.h"
#include "driver/cli/Outputs.h"
#include "driver/cli/Publish.h"
#include "driver/run/Python.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

namespace streamtidy::driver {
namespace {

llvm::Error noChecksError() {
  return failure("no checks enabled; see 'Checks' in .clang-tidy, and --checks='stream-*'");
}

llvm::Expected<ExitStatus> explain(llvm::StringRef name) {
  std::string known;
  for (const CheckInfo &check : allChecks()) {
    known += ("\n  " + check.name).str();
    if (name != check.name && "stream-" + name.str() != check.name)
      continue;
    llvm::StringRef page = checkPage(check.name);
    llvm::outs() << (page.empty() ? (check.summary + "\n").str() : page.str());
    return ExitStatus::Success;
  }
  return failure("--explain: no check is named '" + name + "'; the checks are" + known);
}

/// Serves `--list-checks` and `--dump-config`.
llvm::Expected<ExitStatus> showConfig(const Options &options, ConfigProvider &configs) {
  auto config = configs.forFile(absolutePath(options.files.empty() ? "-" : options.files.front()));
  if (!config)
    return config.takeError();
  if (options.dumpConfig) {
    llvm::outs() << config->yaml;
    return ExitStatus::Success;
  }
  if (!config->settings.hasChecks() && !options.allowNoChecks)
    return noChecksError();
  Strings checks = config->settings.checks;
  llvm::append_range(checks, config->settings.strictChecks);
  llvm::sort(checks);
  llvm::outs() << "Enabled checks:\n";
  for (const std::string &check : checks)
    llvm::outs() << "    " << check << '\n';
  llvm::outs() << '\n';
  return ExitStatus::Success;
}

llvm::Expected<ExitStatus> exportDatabase(const Plan &plan, const Options &options,
                                          llvm::StringRef headerDirectory) {
  llvm::json::Array entries;
  for (const Task &task : plan.tasks) {
    std::string file = llvm::json::fixUTF8(task.unit.file);
    llvm::json::Array arguments{"/usr/bin/clang"};
    for (const std::string &flag : task.unit.flags)
      arguments.push_back(llvm::json::fixUTF8(flag));
    arguments.push_back("-c");
    arguments.push_back(file);
    entries.push_back(llvm::json::Object{{"directory", llvm::sys::path::parent_path(file).str()},
                                         {"file", file},
                                         {"arguments", std::move(arguments)}});
  }
  std::string path = absolutePath("compile_commands.json", options.exportDatabase);
  if (llvm::Error error = writeSupportHeaders(headerDirectory))
    return error;
  if (llvm::Error error = writeUserFile(
          path, llvm::formatv("{0:2}\n", llvm::json::Value(std::move(entries))).str()))
    return error;

  printIncomplete({{}, plan.unreadable, plan.root}, !options.allowIncomplete, llvm::errs());
  if (!options.quiet)
    llvm::errs() << "streamtidy: wrote " << countOf(plan.tasks.size(), "command") << " to " << path
                 << '\n';
  return plan.unreadable.empty() || options.allowIncomplete ? ExitStatus::Success
                                                            : ExitStatus::Failure;
}

/// What `--link-cached` may add to the run. A mistake in the rest of the project only leaves it
/// out.
Plan planProject(const Plan &plan, Options options, ConfigProvider &configs,
                 Translator &translator) {
  if (!options.linkCached || options.cacheDirectory.empty() || plan.databases.empty())
    return {};
  options.files.clear();
  options.shard = {};
  options.buildPath = plan.databases.front();
  return llvm::expectedToOptional(makePlan(options, configs, translator)).value_or(Plan());
}

llvm::Expected<ExitStatus> check(Plan &plan, const Plan &project, const Options &options) {
  bool hadTasks = !plan.tasks.empty();
  llvm::erase_if(plan.tasks, [&](const Task &task) {
    if (task.config->settings.hasChecks())
      return false;
    plan.files.erase(task.unit.file);
    return true;
  });
  if (hadTasks && plan.tasks.empty() && !options.allowNoChecks)
    return noChecksError();

  // Read first, so that a bad baseline does not cost a whole run.
  auto baseline = loadBaseline(options);
  if (!baseline)
    return baseline.takeError();
  auto execution = execute(plan, project, options);
  if (!execution)
    return execution.takeError();
  if (llvm::Error error = checkPythonFiles(plan, options, *execution))
    return error;
  if (!plan.pythonTasks.empty() && plan.tasks.empty() && !options.allowNoChecks)
    return noChecksError();
  return publish(plan, *execution, *baseline, options);
}

} // namespace

llvm::Expected<ExitStatus> run(const Options &options) {
  if (!options.explain.empty())
    return explain(options.explain);
  ConfigProvider configs(options.config);
  if (options.listChecks || options.dumpConfig)
    return showConfig(options, configs);

  auto toolkits = ToolkitFinder::create(options.cudaPath);
  if (!toolkits)
    return toolkits.takeError();
  bool exports = !options.exportDatabase.empty();
  std::string headerDirectory = exports ? absolutePath("streamtidy-include", options.exportDatabase)
                                        : BuiltinHeaderDirectory.str();
  Translator translator(std::move(*toolkits), headerDirectory);
  auto plan = makePlan(options, configs, translator);
  if (!plan)
    return plan.takeError();
  if (llvm::Error error = checkOutputs(*plan, options))
    return error;
  printOmissions(*plan, translator, options);
  if (exports)
    return exportDatabase(*plan, options, headerDirectory);
  return check(*plan, planProject(*plan, options, configs, translator), options);
}

} // namespace streamtidy::driver
