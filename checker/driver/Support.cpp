// Small helpers for errors, paths and files that the whole driver shares.

#include "driver/Support.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/WithColor.h>
#include <llvm/Support/raw_ostream.h>

#include <glob.h>

namespace streamtidy::driver {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

void warn(const llvm::Twine &message) {
  llvm::WithColor::warning(llvm::errs(), "streamtidy") << message << '\n';
}

bool isDisabled(llvm::StringRef shortcut) {
  return llvm::StringRef(llvm::sys::Process::GetEnv("STREAMTIDY_DISABLE").value_or(""))
      .contains(shortcut);
}

std::string absolutePath(llvm::StringRef path, llvm::StringRef base) {
  llvm::SmallString<256> result(path::is_absolute(path) ? "" : base);
  path::append(result, path);
  std::ignore = fs::make_absolute(result);
  const auto withoutDots = [](llvm::StringRef text) {
    llvm::SmallString<256> plain(text);
    path::remove_dots(plain, /*remove_dot_dot=*/true);
    return std::string(plain);
  };
  const size_t last = (result + "/").str().rfind("/../");
  if (last == std::string::npos)
    return withoutDots(result);
  const llvm::StringRef climb = result.substr(0, last + 3);
  return fs::equivalent(climb, withoutDots(climb))
             ? withoutDots(result)
             : withoutDots(realPath(climb) + result.substr(last + 3).str());
}

std::string realPath(llvm::StringRef path) {
  llvm::SmallString<256> result;
  return fs::real_path(path, result) ? path.str() : std::string(result);
}

Strings expandGlob(const llvm::Twine &pattern) {
  glob_t matches{};
  Strings paths;
  if (glob(pattern.str().c_str(), 0, nullptr, &matches) == 0)
    paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  llvm::sort(paths, [](llvm::StringRef a, llvm::StringRef b) { return a.compare_numeric(b) > 0; });
  return paths;
}

Strings ancestors(llvm::StringRef directory) {
  Strings result;
  for (; !directory.empty(); directory = path::parent_path(directory))
    result.push_back(directory.str());
  return result;
}

llvm::StringRef commonFolder(llvm::StringRef folder, llvm::StringRef file) {
  while (folder.size() > 1 && !(file.starts_with(folder) && file.substr(folder.size(), 1) == "/"))
    folder = path::parent_path(folder);
  return folder;
}

std::optional<std::string> findCheckout(llvm::StringRef directory) {
  for (const std::string &folder : ancestors(directory))
    if (fs::exists(folder + "/.git"))
      return folder;
  return std::nullopt;
}

std::optional<std::string> readFile(const llvm::Twine &path) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    return std::nullopt;
  return (*buffer)->getBuffer().str();
}

llvm::Error writeFile(llvm::StringRef path, llvm::StringRef contents,
                      llvm::function_ref<llvm::Error(fs::TempFile &)> finish) {
  // A failure here shows in the write, which names the file.
  std::ignore = fs::create_directories(path::parent_path(path));
  auto temporary = fs::TempFile::create(path + ".%%%%%%.tmp");
  if (!temporary)
    return llvm::createFileError(path, temporary.takeError());
  llvm::raw_fd_ostream os(temporary->FD, /*shouldClose=*/false);
  os << contents;
  os.flush();
  if (std::error_code error = os.error()) {
    os.clear_error();
    llvm::consumeError(temporary->discard());
    return llvm::createFileError(path, error);
  }
  if (llvm::Error error = finish ? finish(*temporary) : temporary->keep(path))
    return llvm::createFileError(path, std::move(error));
  return llvm::Error::success();
}

} // namespace streamtidy::driver
