// Turns a build's compile command, for nvcc, GCC or a compiler like them, into one that parses the
// host code.

#include "driver/project/Translate.h"

#include "driver/project/Compiler.h"
#include "driver/project/HostFlags.h"
#include "driver/project/Nvcc.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace streamtidy::driver {
namespace {

namespace path = llvm::sys::path;
using Family = Invocation::Family;

/// Builds name the toolkit's folders in many ways, which would keep their files from sharing work.
Strings withoutFolders(llvm::ArrayRef<std::string> flags, const Strings &folders) {
  Strings result;
  for (size_t i = 0; i < flags.size(); ++i) {
    auto isNextFlag = [&](const std::string &folder) {
      return path::filename(folder) == path::filename(flags[i + 1]) &&
             llvm::sys::fs::equivalent(folder, flags[i + 1]);
    };
    if ((flags[i] == "-I" || flags[i] == "-isystem") && llvm::any_of(folders, isNextFlag))
      ++i;
    else
      result.push_back(flags[i]);
  }
  return result;
}

/// As `include/rapids` does in conda's environments and in the wheels of RAPIDS.
bool holdsOnlyCccl(const std::string &folder) {
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (!llvm::is_contained({"cub", "cuda", "libcudacxx", "nv", "thrust"},
                            path::filename(entry->path())))
      return false;
  return !error;
}

/// Whether the folder holds only libraries whose models say more than their bodies would, and
/// which take most of a parse. `file` may be a part of such a library.
bool isModelledLibrary(const std::string &folder, llvm::StringRef file) {
  const auto has = [&](const char *header) { return llvm::sys::fs::exists(folder + "/" + header); };
  const auto isNamed = [&](const char *name) {
    return path::filename(folder).contains(name) ||
           path::filename(path::parent_path(folder)).contains(name);
  };
  const llvm::StringRef owner =
      path::filename(folder) == "include" ? path::parent_path(folder) : folder;
  return commonFolder(owner, file) != owner &&
         ((has("ATen/ATen.h") && has("c10/core/Device.h")) ||
          (has("torch/torch.h") && has("../../../../ATen/ATen.h")) ||
          (isNamed("python3") && has("Python.h")) ||
          (isNamed("pybind11") && has("pybind11/pybind11.h")) ||
          (isNamed("libcudacxx") && has("cuda/std/version")) ||
          ((has("thrust/version.h") || has("cub/cub.cuh")) &&
           (isNamed("cccl") || isNamed("thrust") || isNamed("cub") || holdsOnlyCccl(folder))));
}

/// The words that reach the compiler.
llvm::Expected<Strings> argumentsOf(const Invocation &invocation, llvm::StringRef directory,
                                    const Adjustments &adjustments, bool callsNvcc) {
  Strings words = callsNvcc ? splitWords(invocation.variable("NVCC_PREPEND_FLAGS")) : Strings();
  llvm::append_range(words, invocation.arguments);
  if (callsNvcc)
    llvm::append_range(words, splitWords(invocation.variable("NVCC_APPEND_FLAGS")));
  auto expanded = expandResponseFiles(words, directory);
  if (!expanded)
    return expanded.takeError();
  Strings arguments = adjustments.before;
  llvm::copy_if(*expanded, std::back_inserter(arguments), [&](const std::string &word) {
    return !llvm::is_contained(adjustments.removed, word);
  });
  llvm::append_range(arguments, adjustments.after);
  // Those of this process reach Clang by themselves.
  for (const auto &[name, flag] : {std::pair("CPATH", "-I"), {"CPLUS_INCLUDE_PATH", "-isystem"}})
    if (auto folders = invocation.variables.find(name); folders != invocation.variables.end())
      for (const llvm::StringRef folder : llvm::split(folders->second, ':'))
        arguments.insert(arguments.end(), {flag, folder.empty() ? "." : folder.str()});
  return arguments;
}

bool compilesAllAsCuda(const Invocation &invocation) {
  if (invocation.family == Family::NvccWrapper)
    return !llvm::is_contained(invocation.arguments, "--host-only");
  return invocation.family == Family::NvidiaHpc &&
         llvm::any_of(invocation.arguments, [](llvm::StringRef word) {
           return word == "-cuda" || word.starts_with("-Mcuda");
         });
}

/// Headers have no language of their own, and often hold CUDA whatever their suffix.
bool looksLikeCuda(llvm::StringRef file) {
  std::string text = readFile(file).value_or("");
  return llvm::any_of(std::array{"__global__", "__device__", "<<<"},
                      [&](const char *mark) { return llvm::StringRef(text).contains(mark); });
}

std::string languageOf(llvm::StringRef file, const Invocation &invocation, llvm::StringRef given) {
  const llvm::StringRef compiler = path::filename(invocation.compiler);
  llvm::StringRef suffix = path::extension(file);
  given.consume_back("-header");
  if (isHeaderFile(file) && given != "hip" && (suffix == ".cuh" || looksLikeCuda(file)))
    return "cuda";
  if (!given.empty() && given != "none")
    return given.str();
  if (suffix == ".hip" || (suffix == ".cu" && compiler.contains("hipcc")))
    return "hip";
  if (suffix == ".cu" || (suffix != ".c" && compilesAllAsCuda(invocation)))
    return "cuda";
  return suffix == ".c" && !compiler.contains("++") && !compiler.contains("cxx") ? "c" : "c++";
}

} // namespace

Translator::Translator(ToolkitFinder toolkits, std::string headerDirectory)
    : toolkits(std::move(toolkits)), headerDirectory(std::move(headerDirectory)),
      gccHeaders(expandGlob("/usr/lib/gcc/*/*/include/omp.h")) {}

llvm::Expected<Unit> Translator::translate(const Command &command, const Adjustments &adjustments) {
  const Invocation invocation = findInvocation(command.arguments);
  const Family family = invocation.family;
  if (family == Family::Msvc)
    return failure("its command is for MSVC, whose options streamtidy does not read");
  const bool isNvcc = family == Family::Nvcc || family == Family::NvccWrapper;
  const bool mayBeNvcc = family == Family::Unknown &&
                         llvm::is_contained({".cu", ".cuh"}, path::extension(command.file));
  auto arguments = argumentsOf(invocation, command.directory, adjustments, isNvcc || mayBeNvcc);
  if (!arguments)
    return arguments.takeError();
  const bool readsAsNvcc = isNvcc || mayBeNvcc || invocation.compiler.empty() ||
                           (family == Family::Unknown && hasNvccOptions(*arguments));
  NvccTranslation translation{*arguments};
  if (readsAsNvcc)
    translation =
        translateNvccOptions(*arguments, family == Family::Nvcc ? Reader::Nvcc : Reader::Unknown);
  HostFlags host = readHostFlags(translation.flags, command.directory);
  if (auto root = isNvcc ? rootOfCompiler(invocation.compiler, command.directory) : std::nullopt)
    host.toolkitRoots.insert(host.toolkitRoots.begin(), *root);
  for (const std::string &flag : host.unsupported)
    filesByIgnoredFlag[flag].insert(command.file);

  std::string language = languageOf(command.file, invocation, host.language);
  Unit unit{command.file, {"-x", language, "-Wno-everything"}, language == "cuda"};
  auto add = [&](std::initializer_list<std::string> flags) {
    unit.flags.insert(unit.flags.end(), flags);
  };
  if (!host.standard.empty() && llvm::StringRef(host.standard).contains("++") == (language != "c"))
    add({"-std=" + host.standard});
  if (unit.isCuda)
    // The prelude includes the CUDA headers, so that they need not lie in a whole toolkit. The
    // version only selects the current way to spell a launch.
    add({"--cuda-host-only", "-nocudainc", "-nocudalib", "--no-cuda-version-check", "-Xclang",
         "-target-sdk-version=12.0", "-include", headerDirectory + "/prelude.h"});
  else if (language == "hip")
    add({"--cuda-host-only", "-nogpulib"});
  const Toolkit *toolkit = toolkits.find(host.toolkitRoots);
  if (!toolkit && unit.isCuda)
    return failure("no CUDA toolkit found; name one with --cuda-path or CUDA_PATH, or install "
                   "NVIDIA's headers with 'pip install nvidia-cuda-runtime nvidia-cuda-crt "
                   "nvidia-cuda-cccl'");
  Strings toolkitFolders = toolkit ? toolkit->includeDirectories : Strings();
  if (readsAsNvcc && unit.isCuda)
    for (const Strings &macros : {nvccIdentity(toolkit->version, translation), translation.macros})
      for (const std::string &macro : macros)
        add({"-D", macro});
  // A folder that is given both ways is a system folder, searched where `-isystem` names it.
  Strings libraries;
  for (const std::string &folder : flagValues({.flags = host.kept}, "-I")) {
    const auto [entry, isNew] =
        modelledLibraries.try_emplace({folder, path::parent_path(command.file).str()});
    if (isNew)
      entry->second = isModelledLibrary(folder, command.file);
    if (entry->second)
      libraries.insert(libraries.end(), {"-isystem", folder});
  }
  llvm::append_range(libraries, host.kept);
  llvm::append_range(unit.flags, withoutFolders(libraries, toolkitFolders));
  // Without the pragmas, a parallel region reads as its run on one thread.
  if (host.usesOpenMp)
    add({"-D", "_OPENMP=201511"});
  // After the project's own paths, which may bring a newer CCCL.
  for (const std::string &directory : toolkitFolders)
    if (directory != "/usr/include")
      add({"-isystem", directory});
  // For omp.h and quadmath.h. In C, GCC's stdatomic.h would then be chosen too.
  if (!gccHeaders.empty() && (language != "c" || host.usesOpenMp)) {
    if (language == "c")
      add({"-idirafter", headerDirectory + "/c-fallback"});
    add({"-idirafter", path::parent_path(gccHeaders.front()).str()});
  }
  if (unit.isCuda)
    add({"-idirafter", headerDirectory + "/fallback"});
  return unit;
}

Strings flagValues(const Unit &unit, llvm::StringRef option) {
  Strings values;
  for (size_t i = 0; i + 1 < unit.flags.size(); ++i)
    if (unit.flags[i] == option)
      values.push_back(unit.flags[++i]);
  return values;
}

std::string resourceDirectory() {
  std::string bundled = installPrefix() + "/share/streamtidy/clang";
  return llvm::sys::fs::exists(bundled) ? bundled : STREAMTIDY_CLANG_RESOURCE_DIR;
}

} // namespace streamtidy::driver
