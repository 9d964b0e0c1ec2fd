// Decides what a run checks: which files, with which flags and which configuration.

#include "driver/project/Plan.h"

#include "driver/project/Compiler.h"
#include "driver/project/Excludes.h"
#include "driver/project/PythonProject.h"
#include "driver/project/Twins.h"
#include "frontend/ThirdParty.h"
#include "ir/Dynamic.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace streamtidy::driver {
namespace {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

/// CMake and Meson keep a target's objects in a folder that is named after it.
std::string targetOf(const Command &command) {
  auto flag = llvm::find(command.arguments, "-o");
  if (std::distance(flag, command.arguments.end()) < 2)
    return "";
  for (const std::string &folder : ancestors(absolutePath(flag[1], command.directory)))
    if (folder.ends_with(".dir") || folder.ends_with(".p"))
      return folder;
  return "";
}

/// Higher for an entry with the same language, then for a closer one, then for the same stem.
auto similarity(const Command &command, llvm::StringRef file) {
  llvm::StringRef suffix = path::extension(file);
  return std::tuple(path::extension(command.file) == (suffix == ".cuh" ? ".cu" : suffix),
                    commonFolder(path::parent_path(file), command.file).size(),
                    path::stem(command.file) == path::stem(file));
}

/// The entry whose flags best suit a file that the database lacks. Null when there is none.
const Command *nearestCommand(llvm::ArrayRef<Command> commands, llvm::StringRef file) {
  const Command *nearest = llvm::max_element(commands, [&](const Command &a, const Command &b) {
    return similarity(a, file) < similarity(b, file);
  });
  return commands.empty() ? nullptr : nearest;
}

struct Database {
  std::string path;
  std::vector<Command> commands;
  Strings foreignFiles;
  std::map<std::string, std::vector<const Command *>> byRealPath;
};

class Planner {
public:
  Planner(const Options &options, ConfigProvider &configs, Translator &translator)
      : options(options), configs(configs), translator(translator) {}

  llvm::Expected<Plan> run() {
    if (llvm::Error error = Excludes::create(options.excludes).moveInto(excludes))
      return error;
    if (llvm::Error error = options.files.empty() ? addProject() : addFiles())
      return error;
    mergeEqualUnits();
    llvm::append_range(plan.pythonTasks, llvm::make_second_range(pythonTasks));
    plan.root = findRoot(plan.files);
    noteUnusedExcludes();
    keepShard();
    return std::move(plan);
  }

private:
  /// Null when there is none.
  llvm::Expected<Database *> databaseFor(llvm::StringRef directory) {
    if (options.flags)
      return nullptr;
    std::string location =
        options.buildPath.empty() ? findDatabase(directory).value_or("") : options.buildPath;
    if (location.empty())
      return nullptr;
    auto [entry, isNew] = databases.try_emplace(location);
    Database &database = entry->second;
    if (isNew) {
      database.path = absolutePath(location);
      if (llvm::Error error = loadDatabase(location).moveInto(database.commands))
        return error;
      plan.databases.push_back(databaseFile(location));
      for (const Command &command : database.commands)
        if (!isCFamily(command))
          database.foreignFiles.push_back(command.file);
      llvm::erase_if(database.commands, std::not_fn(isCFamily));
      rootOfDatabases.clear();
    }
    return &database;
  }

  llvm::Error addProject() {
    if (options.flags)
      return failure("name the files or folders that the flags after '--' are for");
    plan.coversProject = options.excludes.empty() && options.shard.count == 1;
    return addFolder(absolutePath("."), "/");
  }

  /// Adds the entries under `folder` of the database that serves `start`.
  llvm::Error addFolder(llvm::StringRef start, llvm::StringRef folder) {
    auto database = databaseFor(start);
    if (!database)
      return database.takeError();
    if (options.flags || (!*database && (fs::exists(start + "/compile_flags.txt") ||
                                         PythonProject::findRoot(start))))
      return addSourcesUnder(start);
    if (!*database)
      return failure("no compile_commands.json found for '" + start +
                     "'; name its folder with -p, or give the flags after '--'");
    const auto isInside = [&](const std::string &file) {
      return folder == "/" || report::relativePath(file, folder.str()) != file;
    };
    for (const std::string &file : (*database)->foreignFiles)
      if (isInside(file) && !isExcluded(file))
        plan.foreignFiles.insert(file);
    bool hasEntries = false;
    for (const Command &command : (*database)->commands) {
      if (!isInside(command.file))
        continue;
      hasEntries = true;
      if (llvm::Error error = addCommand(command))
        return error;
    }
    if (!hasEntries)
      return failure("the compile database '" + (*database)->path + "' has no C, C++ or CUDA file" +
                     (folder == "/" ? "" : " under '" + folder.str() + "'"));
    return llvm::Error::success();
  }

  /// With `-p` or flags, a folder stands only for the files that those can be for.
  llvm::Error addNamedFolder(const std::string &folder) {
    if (options.flags || !options.buildPath.empty() || !options.exportDatabase.empty())
      return addFolder(folder, folder);
    const Strings scripts = filesUnder(folder, ir::dynamic::isPythonFile);
    for (const std::string &file : scripts)
      if (llvm::Error error = addPythonFile(file, /*isNamed=*/false))
        return error;
    const auto isWanted = [&](llvm::StringRef file) {
      return isSourceFile(file) && !exclude(file.str());
    };
    if (!scripts.empty() && filesUnder(folder, isWanted).empty())
      return llvm::Error::success();
    return addFolder(folder, folder);
  }

  llvm::Error addPythonFile(const std::string &file, bool isNamed) {
    if (exclude(file))
      return llvm::Error::success();
    if (isNamed && !fs::exists(file))
      return failure("cannot read '" + file + "': no such file");
    auto config = configs.forFile(file);
    if (!config)
      return config.takeError();
    plan.files.insert(file);
    pythonTasks.try_emplace(file, PythonTask{{{file}, &*config}}).first->second.isNamed |= isNamed;
    return llvm::Error::success();
  }

  llvm::Error addSourcesUnder(llvm::StringRef folder) {
    const Strings files = filesUnder(folder, isSourceFile);
    if (files.empty())
      return failure("no C, C++ or CUDA source file under '" + folder + "'");
    for (const std::string &file : files)
      if (llvm::Error error = addFile(file))
        return error;
    return llvm::Error::success();
  }

  llvm::Error addFiles() {
    Strings files;
    for (const std::string &name : options.files)
      files.push_back(absolutePath(name));
    // Sources come first, since one of them may already include a header that is asked for.
    std::ranges::stable_partition(files, [](llvm::StringRef file) { return !isHeaderFile(file); });
    for (const std::string &file : files)
      if (llvm::Error error = fs::is_directory(file) ? addNamedFolder(file) : addFile(file))
        return error;
    return llvm::Error::success();
  }

  llvm::Error addFile(const std::string &file) {
    if (ir::dynamic::isPythonFile(file))
      return addPythonFile(file, /*isNamed=*/true);
    auto database = databaseFor(path::parent_path(file));
    if (!database)
      return database.takeError();
    if (exclude(file))
      return llvm::Error::success();
    if (!fs::exists(file))
      return failure("cannot read '" + file + "': no such file");
    plan.files.insert(file);

    std::vector<const Command *> entries = entriesOf(*database, file);
    for (const Command *entry : entries)
      if (llvm::Error error = addCommand(*entry))
        return error;
    if (!entries.empty() || (isHeaderFile(file) && addIncluder(*database, file)))
      return llvm::Error::success();

    if (options.flags)
      return addCommand(commandFromFlags(file, *options.flags));
    if (!*database)
      return addCommand(inferCommand(file));
    const Command *nearest = nearestCommand((*database)->commands, file);
    return addCommand(nearest ? borrowCommand(*nearest, file) : commandWithoutDatabase(file));
  }

  Command inferCommand(const std::string &file) {
    Command listed = commandWithoutDatabase(file);
    const std::optional<std::string> root = PythonProject::findRoot(path::parent_path(file));
    if (!root || listed.arguments.size() > 1)
      return listed;
    const PythonProject &project = pythonProjects.try_emplace(*root, *root).first->second;
    Command command = project.commandFor(file);
    while (const std::optional<Task> task = llvm::expectedToOptional(makeTask(command))) {
      const std::optional<std::string> folder = project.missingFolder(task->unit, scanner);
      if (!folder || llvm::is_contained(command.arguments, *folder))
        break;
      command.arguments.insert(command.arguments.end(), {"-I", *folder});
    }
    return command;
  }

  static std::vector<const Command *> entriesOf(Database *database, const std::string &file) {
    if (!database)
      return {};
    if (database->byRealPath.empty())
      for (const Command &command : database->commands)
        database->byRealPath[realPath(command.file)].push_back(&command);
    return database->byRealPath[realPath(file)];
  }

  /// A header is checked through a source that includes it, preferably one that is checked anyway.
  bool addIncluder(const Database *database, const std::string &header) {
    auto includesHeader = [&](const Unit &unit) {
      return !frontend::isThirdParty(header, unit.file) &&
             llvm::any_of(scanner.reachableHeaders(unit), [&](const std::string &reached) {
               return path::filename(reached) == path::filename(header) &&
                      fs::equivalent(reached, header);
             });
    };
    if (llvm::any_of(plan.tasks, [&](const Task &task) { return includesHeader(task.unit); }))
      return true;

    std::vector<Command> candidates = database ? database->commands : sourcesNear(header);
    llvm::stable_sort(candidates, [&](const Command &a, const Command &b) {
      return similarity(a, header) > similarity(b, header);
    });
    for (const Command &command : candidates) {
      std::optional<Task> task = llvm::expectedToOptional(makeTask(command));
      if (task && !isExcluded(command.file) && includesHeader(task->unit)) {
        plan.tasks.push_back(std::move(*task));
        return true;
      }
    }
    return false;
  }

  std::vector<Command> sourcesNear(const std::string &header) {
    std::vector<Command> commands;
    if (options.flags)
      return commands;
    for (const char *pattern : {"/*.c*", "/../*.c*", "/../src/*.c*"})
      for (const std::string &file : expandGlob(path::parent_path(header) + pattern))
        if (isSourceFile(file))
          commands.push_back(inferCommand(absolutePath(file)));
    return commands;
  }

  llvm::Expected<Task> makeTask(const Command &command) {
    auto config = configs.forFile(command.file);
    if (!config)
      return config.takeError();
    auto unit = translator.translate(command, config->adjustments);
    if (!unit)
      return unit.takeError();
    Task task{std::move(*unit), &*config, targetOf(command)};
    if (options.files.size() == 1)
      if (const Invocation call = findInvocation(command.arguments);
          call.family == Invocation::Family::Gcc)
        llvm::copy_if(call.arguments, std::back_inserter(task.warnings), [](llvm::StringRef word) {
          return word.starts_with("-W") && !word.contains(',');
        });
    return task;
  }

  llvm::Error addCommand(const Command &command) {
    if (exclude(command.file))
      return llvm::Error::success();
    // A bad configuration ends the run, where a bad command loses only its file.
    if (auto config = configs.forFile(command.file); !config)
      return config.takeError();
    plan.files.insert(command.file);
    if (!fs::exists(command.file))
      plan.unreadable.push_back({command.file, "it does not exist; build the project if it is "
                                               "generated, or generate the database again"});
    else if (auto task = makeTask(command))
      plan.tasks.push_back(std::move(*task));
    else
      plan.unreadable.push_back({command.file, llvm::toString(task.takeError())});
    return llvm::Error::success();
  }

  bool areAlike(const Unit &a, const Unit &b) {
    return a == b ||
           (options.exportDatabase.empty() && !isDisabled("twins") && areTwins(a, b, scanner));
  }

  void mergeEqualUnits() {
    llvm::stable_sort(plan.tasks, [](const Task &a, const Task &b) { return a.unit < b.unit; });
    for (Task &task : std::exchange(plan.tasks, {})) {
      if (plan.tasks.empty() || !areAlike(plan.tasks.back().unit, task.unit))
        plan.tasks.push_back(std::move(task));
      else if (plan.tasks.back().target != task.target)
        plan.tasks.back().target.clear();
    }
  }

  bool isExcluded(const std::string &file) {
    if (!excludes.empty() && rootOfDatabases.empty())
      rootOfDatabases = findRoot({});
    return !excludes.empty() && excludes.matches(file, rootOfDatabases);
  }

  bool exclude(const std::string &file) {
    const bool isOut = isExcluded(file);
    if (isOut)
      plan.excludedFiles.insert(file);
    return isOut;
  }

  /// A glob that matches another part of the project is no mistake.
  void noteUnusedExcludes() {
    if (excludes.unused().empty())
      return;
    for (const auto &[location, database] : databases)
      for (const Command &command : database.commands)
        isExcluded(command.file);
    plan.unusedExcludes = excludes.unused();
  }

  /// Without a checkout it depends on the whole database, so that it is the same for every file.
  std::string findRoot(const std::set<std::string, std::less<>> &named) const {
    std::set<std::string> folders{databases.empty() ? absolutePath(".")
                                                    : databases.begin()->second.path};
    for (const auto &[location, database] : databases)
      for (const Command &command : database.commands)
        folders.emplace(path::parent_path(command.file));
    for (const std::string &file : named)
      folders.emplace(path::parent_path(file));
    std::string root = *folders.begin();
    std::string real = realPath(root);
    for (const std::string &folder : folders) {
      root.resize(commonFolder(root, folder + "/").size());
      real.resize(commonFolder(real, realPath(folder) + "/").size());
    }
    // Some of the paths lead through a link to the checkout, and some do not.
    if (real != realPath(root) && commonFolder(realPath(root), real) == realPath(root))
      root = real;
    if (auto checkout = findCheckout(root))
      return *checkout;
    // The build folder lies outside the checkout.
    std::string here = absolutePath(".");
    return findCheckout(here).value_or(root == "/" ? here : root);
  }

  /// Deals the files out in path order, which spreads each folder's heavy files over the shards.
  void keepShard() {
    if (options.shard.count == 1)
      return;
    std::set<std::string> sources;
    for (const Task &task : plan.tasks)
      sources.insert(task.unit.file);
    for (const report::Incomplete &incomplete : plan.unreadable)
      sources.insert(incomplete.file);
    for (const std::string &file : llvm::make_first_range(pythonTasks))
      sources.insert(file);
    std::set<std::string> others;
    for (const auto &[index, file] : llvm::enumerate(sources))
      if (index % options.shard.count != options.shard.index - 1)
        others.insert(file);
    llvm::erase_if(plan.tasks, [&](const Task &task) { return others.contains(task.unit.file); });
    llvm::erase_if(plan.pythonTasks,
                   [&](const auto &each) { return others.contains(each.task.unit.file); });
    llvm::erase_if(plan.unreadable, [&](const auto &item) { return others.contains(item.file); });
    std::erase_if(plan.files, [&](const std::string &file) { return others.contains(file); });
  }

  const Options &options;
  ConfigProvider &configs;
  Translator &translator;
  Excludes excludes;
  std::string rootOfDatabases; ///< Empty until an exclusion needs it.
  std::map<std::string, Database> databases;
  std::map<std::string, PythonProject> pythonProjects;
  std::map<std::string, PythonTask> pythonTasks;
  IncludeScanner scanner;
  Plan plan;
};

} // namespace

llvm::Expected<Plan> makePlan(const Options &options, ConfigProvider &configs,
                              Translator &translator) {
  return Planner(options, configs, translator).run();
}

} // namespace streamtidy::driver
