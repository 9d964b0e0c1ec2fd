// Decides what a run checks: which files, with which flags and which configuration.

#pragma once

#include "driver/cli/Options.h"
#include "report/Report.h"

#include <set>

namespace streamtidy::driver {

struct Task {
  Unit unit;
  const Config *config = nullptr;
  std::string target; ///< The one library or executable that it is compiled for, if that is known.
  Strings warnings;   ///< A host compiler's `-W` flags, for an editor. Only for a run on one file.
};

struct PythonTask {
  Task task;
  bool isNamed = false; ///< Itself, and not through its folder.
};

struct Plan {
  std::vector<Task> tasks;                    ///< Sorted, and each unit once.
  std::vector<report::Incomplete> unreadable; ///< The files that no unit could be made for.
  std::set<std::string, std::less<>> files;   ///< Those asked for, headers included.
  std::string root;                           ///< The top folder of the project.
  std::vector<PythonTask> pythonTasks;        ///< Sorted, and each file once.
  bool coversProject = false;
  Strings databases;
  std::set<std::string> excludedFiles;
  std::set<std::string> foreignFiles; ///< Entries in other languages.
  Strings unusedExcludes;
};

llvm::Expected<Plan> makePlan(const Options &options, ConfigProvider &configs,
                              Translator &translator);

} // namespace streamtidy::driver
