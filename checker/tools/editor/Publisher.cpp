// Each notification replaces all of a file's diagnostics, so clangd's are sent again with ours.

#include "tools/editor/Publisher.h"

#include "driver/Support.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Errno.h>

#include <csignal>
#include <thread>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace streamtidy::editor {
namespace {

/// Another thread may have held a lock at the fork.
constexpr unsigned MostSeconds = 120;

[[noreturn]] void runJob(int pipe, llvm::function_ref<json::Array()> work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(MostSeconds);
  // clangd's handlers would remove its temporary files.
  for (const int signal : {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGPIPE, SIGSEGV, SIGTRAP})
    std::signal(signal, SIG_DFL);
  ::close(STDOUT_FILENO);
  llvm::raw_fd_ostream(pipe, /*shouldClose=*/true) << json::Value(work());
  _exit(0);
}

bool isSameDiagnostic(const json::Value &a, const json::Value &b) {
  return llvm::all_of(std::array{"code", "range"}, [&](const char *key) {
    const json::Value *left = a.getAsObject() ? a.getAsObject()->get(key) : nullptr;
    const json::Value *right = b.getAsObject() ? b.getAsObject()->get(key) : nullptr;
    return left && right && *left == *right;
  });
}

} // namespace

Publisher::Document *Publisher::find(llvm::StringRef file) {
  const auto found = documents.find(driver::realPath(file));
  return found == documents.end() ? nullptr : &found->second;
}

Publisher::Document *Publisher::restart(llvm::StringRef file) {
  Document *document = find(file);
  if (!document)
    return nullptr;
  if (const pid_t job = std::exchange(document->job, 0))
    kill(job, SIGKILL);
  document->awaitsClangd = true;
  return document;
}

void Publisher::setEncoding(Encoding agreed) {
  const std::scoped_lock lock(mutex);
  encoding = agreed;
}

void Publisher::open(llvm::StringRef file) {
  const std::scoped_lock lock(mutex);
  documents.try_emplace(driver::realPath(file));
}

void Publisher::close(llvm::StringRef file) {
  const std::scoped_lock lock(mutex);
  restart(file);
  documents.erase(driver::realPath(file));
}

void Publisher::set(llvm::StringRef file, json::Array diagnostics) {
  const std::scoped_lock lock(mutex);
  if (Document *document = restart(file))
    document->ours = std::move(diagnostics);
}

void Publisher::check(llvm::StringRef file, llvm::function_ref<json::Array(Encoding)> work) {
  const std::scoped_lock lock(mutex);
  Document *document = restart(file);
  if (!document)
    return;
  std::array ends{-1, -1};
  const pid_t job = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (job == 0)
    runJob(ends[1], [&] { return work(encoding); });
  document->job = std::max(job, 0);
  if (job < 0) {
    document->ours = notAnalysed("cannot start a process: " + llvm::sys::StrError());
    ::close(ends[0]);
  } else {
    std::thread(&Publisher::finish, this, file.str(), job, ends[0]).detach();
  }
  ::close(ends[1]);
}

void Publisher::finish(const std::string &file, pid_t job, int pipe) {
  llvm::SmallString<0> text;
  llvm::consumeError(llvm::sys::fs::readNativeFileToEOF(pipe, text));
  ::close(pipe);
  std::optional<json::Value> result = llvm::expectedToOptional(json::parse(text));
  {
    const std::scoped_lock lock(mutex);
    if (Document *document = find(file); document && document->job == job) {
      document->job = 0;
      document->isResultKnown = true;
      document->ours = result && result->getAsArray()
                           ? std::move(*result->getAsArray())
                           : notAnalysed("the checks crashed on this version of the file");
      if (!document->awaitsClangd)
        show(*document);
    }
  }
  // Only now may its id pass to another process.
  llvm::sys::RetryAfterSignal(-1, waitpid, job, nullptr, 0);
}

void Publisher::publish(json::Object params) {
  const std::scoped_lock lock(mutex);
  Document *document = find(pathOfUri(params.getString("uri").value_or("")));
  const json::Array *theirs = params.getArray("diagnostics");
  if (!document || !theirs)
    return send(std::move(params));
  // With no news from clangd, it would only make our warnings flicker.
  const bool isHeld = document->job > 0 && *theirs == document->shownOfClangd &&
                      (!document->ours.empty() || !document->isResultKnown);
  document->params = std::move(params);
  document->awaitsClangd = false;
  if (!isHeld)
    show(*document);
}

void Publisher::show(Document &document) {
  json::Object params = document.params;
  json::Array &all = *params.getArray("diagnostics");
  document.shownOfClangd = all;
  if (document.job > 0)
    params["streamtidyPending"] = true;
  else
    for (const json::Value &diagnostic : document.ours)
      all.push_back(diagnostic);
  send(std::move(params));
}

json::Array Publisher::actionsFor(const json::Object &params) {
  const std::scoped_lock lock(mutex);
  const json::Object *name = params.getObject("textDocument");
  const json::Object *context = params.getObject("context");
  const std::string uri = (name ? name->getString("uri") : std::nullopt).value_or("").str();
  const json::Array *asked = context ? context->getArray("diagnostics") : nullptr;
  const Document *document = find(pathOfUri(uri));
  json::Array actions;
  // While a job runs, the edits are for an older text.
  if (!document || !asked || document->job > 0)
    return actions;
  for (const json::Value &diagnostic : document->ours) {
    const json::Array *fixes = diagnostic.getAsObject()->getArray("data");
    if (!fixes || llvm::none_of(*asked, std::bind_front(isSameDiagnostic, std::cref(diagnostic))))
      continue;
    for (const json::Value &fix : *fixes) {
      const json::Object changes{{uri, *fix.getAsObject()->get("edits")}};
      actions.push_back(json::Object{{"title", *fix.getAsObject()->get("title")},
                                     {"kind", "quickfix"},
                                     {"diagnostics", json::Array{diagnostic}},
                                     {"edit", json::Object{{"changes", json::Object(changes)}}}});
    }
  }
  return actions;
}

} // namespace streamtidy::editor
