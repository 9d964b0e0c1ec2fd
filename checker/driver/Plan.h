// Decides what a run checks: which files, with which flags and which configuration.

#pragma once

#include "driver/Options.h"
#include "report/Report.h"

#include <set>

namespace streamtidy::driver {

struct Task {
  Unit unit;
  const Config *config = nullptr;
};

struct Plan {
  std::vector<Task> tasks;                    ///< Sorted, and each unit once.
  std::vector<report::Incomplete> unreadable; ///< The files that no unit could be made for.
  std::set<std::string, std::less<>> files;   ///< Those asked for, headers included.
  std::string root;                           ///< The top folder of the project.
  bool coversProject = false;
};

llvm::Expected<Plan> makePlan(const Options &options, ConfigProvider &configs,
                              Translator &translator);

/// The entry whose flags best suit a file that the database lacks. Null when there is none.
const Command *nearestCommand(llvm::ArrayRef<Command> commands, llvm::StringRef file);

} // namespace streamtidy::driver
