// Adds our diagnostics to clangd's, without keeping those waiting.
//
// The checks run in a fork of the process, which has the AST to itself while clangd goes on. It is
// killed when the next edit outdates it, and its crash on half-typed code loses only that result.

#pragma once

#include "tools/editor/Lsp.h"

#include <functional>
#include <map>
#include <mutex>

#include <sys/types.h>

namespace streamtidy::editor {

/// Any thread may call it.
class Publisher {
public:
  /// Null unless the process serves an editor. It is never destroyed, since threads outlive `main`.
  static inline Publisher *instance = nullptr;

  /// `send` is given the `params` of each `publishDiagnostics`.
  explicit Publisher(std::function<void(json::Object)> send) : send(std::move(send)) {}

  void setEncoding(Encoding agreed);
  void open(llvm::StringRef file);
  void close(llvm::StringRef file);

  /// For an AST whose own diagnostics clangd is about to publish.
  void check(llvm::StringRef file, llvm::function_ref<json::Array(Encoding)> work);
  /// The same, where the result takes no work.
  void set(llvm::StringRef file, json::Array diagnostics);
  /// Takes the `params` of clangd's `publishDiagnostics`.
  void publish(json::Object params);
  /// The quick fixes for the `params` of a `codeAction` request.
  json::Array actionsFor(const json::Object &params);

private:
  struct Document {
    pid_t job = 0;              ///< 0 once its result is in.
    bool awaitsClangd = false;  ///< `params` is of an older AST than the job's.
    bool isResultKnown = false; ///< Some job has ended.
    json::Object params;        ///< clangd's last.
    json::Array ours;
    json::Array shownOfClangd;
  };

  Document *find(llvm::StringRef file);
  Document *restart(llvm::StringRef file);
  void finish(const std::string &file, pid_t job, int pipe);
  void show(Document &document);

  std::function<void(json::Object)> send;
  std::mutex mutex;
  Encoding encoding = Encoding::Utf16;
  std::map<std::string, Document> documents; ///< By real path.
};

} // namespace streamtidy::editor
