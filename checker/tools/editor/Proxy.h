// Stands between the editor and clangd, on standard input and output.
//
// clangd has no hook for compile commands, but lets a client set them. So before it sees a file
// opened or saved, it is told that file's translated command. On the way back, our diagnostics and
// their fixes join clangd's.

#pragma once

#include <string>
#include <thread>

namespace streamtidy::editor {

class Proxy {
public:
  /// An empty `buildPath` means that the database is searched for.
  explicit Proxy(std::string buildPath);
  /// Waits until the editor has all of clangd's output.
  ~Proxy();

private:
  std::thread toEditor;
};

} // namespace streamtidy::editor
