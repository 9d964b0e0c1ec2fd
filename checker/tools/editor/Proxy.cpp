// Stands between the editor and clangd, on standard input and output.

#include "tools/editor/Proxy.h"

#include "driver/Embedded.h"
#include "driver/cache/Store.h"
#include "driver/project/Plan.h"
#include "tools/editor/Publisher.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

#include <cstdio>
#include <fcntl.h>
#include <unistd.h>

namespace streamtidy::editor {
namespace {

std::optional<std::string> readMessage(FILE *stream) {
  constexpr size_t MaxBytes = size_t{1} << 30;
  size_t length = 0;
  for (char line[1024]; std::fgets(line, sizeof line, stream);) {
    llvm::StringRef header = llvm::StringRef(line).trim();
    if (header.empty() && length > 0) {
      std::string body(length, '\0');
      return std::fread(body.data(), 1, length, stream) == length ? std::optional(body)
                                                                  : std::nullopt;
    }
    if (header.consume_front_insensitive("Content-Length:") &&
        (header.trim().getAsInteger(10, length) || length > MaxBytes))
      length = 0;
  }
  return std::nullopt;
}

void writeMessage(FILE *stream, llvm::StringRef body) {
  // In one call, since several threads write.
  const std::string message = llvm::formatv("Content-Length: {0}\r\n\r\n{1}", body.size(), body);
  std::fwrite(message.data(), 1, message.size(), stream);
  std::fflush(stream);
}

/// Null unless the message has this method.
json::Object *paramsOf(json::Value &message, llvm::StringRef method) {
  json::Object *object = message.getAsObject();
  return object && object->getString("method") == method ? object->getObject("params") : nullptr;
}

json::Value parseOrNull(llvm::StringRef text) {
  return llvm::expectedToOptional(json::parse(text)).value_or(nullptr);
}

std::string fileOf(const json::Object &params) {
  const json::Object *document = params.getObject("textDocument");
  return pathOfUri(document ? document->getString("uri").value_or("") : "");
}

llvm::Expected<std::string> installSupportHeaders() {
  std::string folder = driver::defaultCacheDirectory();
  if (!driver::Store(folder).isWritable())
    return driver::failure("cannot write to the cache folder '" + folder + "'; set XDG_CACHE_HOME");
  std::string texts;
  for (const driver::EmbeddedFile &header : driver::supportHeaders())
    texts += header.text;
  folder += "/include-" + driver::Store::key(texts);
  if (llvm::Error error = driver::writeSupportHeaders(folder))
    return error;
  return folder;
}

llvm::Expected<driver::Strings> translatedCommand(const std::string &file,
                                                  const std::string &buildPath) {
  auto headers = installSupportHeaders();
  if (!headers)
    return headers.takeError();
  driver::Translator translator(driver::ToolkitFinder(), *headers);
  driver::ConfigProvider configs({});
  auto plan = makePlan({.files = {file}, .buildPath = buildPath}, configs, translator);
  if (!plan)
    return plan.takeError();
  if (!plan->unreadable.empty())
    return driver::failure(plan->unreadable.front().reason);
  if (plan->tasks.empty())
    return driver::Strings();

  driver::Strings command{"/usr/bin/clang"};
  llvm::append_range(command, plan->tasks.front().unit.flags);
  // An editor shows warnings, except for what nvcc accepts and Clang would call an error.
  llvm::erase(command, "-Wno-everything");
  llvm::append_range(command, plan->tasks.front().warnings);
  command.insert(command.end(),
                 {"-Wno-unknown-warning-option", "-Wno-c++11-narrowing", "-Wno-register",
                  "-Wno-unknown-pragmas", "-Wno-unknown-cuda-version",
                  "-Wno-pragma-once-outside-header", file});
  return command;
}

void announceCommand(const json::Object &params, const std::string &buildPath, FILE *clangd) {
  const std::string file = fileOf(params);
  if (file.empty() || !json::isUTF8(file))
    return;
  auto command = translatedCommand(file, buildPath);
  if (!command) {
    // clangd writes its log to this stream from other threads, so not through llvm::errs().
    std::fprintf(stderr, "streamtidy: %s: %s\n", file.c_str(),
                 llvm::toString(command.takeError()).c_str());
    return;
  }
  if (command->empty())
    return;
  json::Object entry{{"workingDirectory", llvm::sys::path::parent_path(file)},
                     {"compilationCommand", *command}};
  json::Object settings{{"compilationDatabaseChanges", json::Object{{file, std::move(entry)}}}};
  json::Value message = json::Object{{"jsonrpc", "2.0"},
                                     {"method", "workspace/didChangeConfiguration"},
                                     {"params", json::Object{{"settings", std::move(settings)}}}};
  writeMessage(clangd, llvm::formatv("{0}", message).str());
}

/// What to do to the results of the requests that clangd has yet to answer.
class Replies {
public:
  using Handler = std::function<void(json::Value &result)>;

  void expect(const json::Value &request, Handler handler) {
    const std::scoped_lock lock(mutex);
    if (const json::Value *id = request.getAsObject()->get("id"))
      handlers[llvm::formatv("{0}", *id)] = std::move(handler);
  }
  bool areExpected() {
    const std::scoped_lock lock(mutex);
    return !handlers.empty();
  }
  /// Returns whether the message was one of them.
  bool handle(json::Object &message) {
    const std::scoped_lock lock(mutex);
    const json::Value *id = message.get("method") ? nullptr : message.get("id");
    const auto handler = handlers.extract(id ? llvm::formatv("{0}", *id).str() : "");
    if (json::Value *result = message.get("result"); result && handler)
      handler.mapped()(*result);
    return !handler.empty();
  }

private:
  std::mutex mutex;
  std::map<std::string, Handler> handlers;
};

/// From the result of `initialize`, in the protocol's field or in clangd's older one.
void noteEncoding(json::Value &result) {
  const json::Object &fields = *result.getAsObject();
  const json::Object *capabilities = fields.getObject("capabilities");
  const llvm::StringRef name =
      (capabilities ? capabilities->getString("positionEncoding") : std::nullopt)
          .value_or(fields.getString("offsetEncoding").value_or(""));
  Publisher::instance->setEncoding(name == "utf-8"    ? Encoding::Utf8
                                   : name == "utf-32" ? Encoding::Utf32
                                                      : Encoding::Utf16);
}

void forwardToClangd(FILE *editor, FILE *clangd, std::string buildPath,
                     const std::shared_ptr<Replies> &replies) {
  Publisher &publisher = *Publisher::instance;
  while (std::optional<std::string> body = readMessage(editor)) {
    json::Value message = parseOrNull(*body);
    if (json::Object *params = paramsOf(message, "initialize")) {
      replies->expect(message, noteEncoding);
      if (json::Object *options = params->getObject("initializationOptions"))
        buildPath = options->getString("compilationDatabasePath").value_or(buildPath).str();
    }
    if (json::Object *params = paramsOf(message, "textDocument/didOpen"))
      publisher.open(fileOf(*params));
    if (json::Object *params = paramsOf(message, "textDocument/didClose"))
      publisher.close(fileOf(*params));
    for (const char *method : {"textDocument/didOpen", "textDocument/didSave"})
      if (json::Object *params = paramsOf(message, method))
        announceCommand(*params, buildPath, clangd);
    if (json::Object *params = paramsOf(message, "textDocument/codeAction"))
      if (json::Array actions = publisher.actionsFor(*params); !actions.empty())
        replies->expect(message, [actions = std::move(actions)](json::Value &result) {
          if (json::Array *all = result.getAsArray())
            all->insert(all->begin(), actions.begin(), actions.end());
        });
    writeMessage(clangd, *body);
  }
  std::fclose(clangd);
}

void forwardToEditor(FILE *clangd, FILE *editor, const std::shared_ptr<Replies> &replies) {
  constexpr llvm::StringLiteral Publish = "textDocument/publishDiagnostics";
  while (std::optional<std::string> body = readMessage(clangd)) {
    json::Value message = replies->areExpected() || llvm::StringRef(*body).contains(Publish)
                              ? parseOrNull(*body)
                              : nullptr;
    if (json::Object *params = paramsOf(message, Publish))
      Publisher::instance->publish(std::move(*params));
    else if (json::Object *object = message.getAsObject(); object && replies->handle(*object))
      writeMessage(editor, llvm::formatv("{0}", message).str());
    else
      writeMessage(editor, *body);
  }
}

} // namespace

Proxy::Proxy(std::string buildPath) {
  int input[2];
  int output[2];
  if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
    llvm::reportFatalUsageError("cannot create a pipe");
  FILE *fromEditor = fdopen(dup(STDIN_FILENO), "rb");
  FILE *forEditor = fdopen(dup(STDOUT_FILENO), "wb");
  dup2(input[0], STDIN_FILENO);
  dup2(output[1], STDOUT_FILENO);
  close(input[0]);
  close(output[1]);
  Publisher::instance = new Publisher([forEditor](json::Object params) {
    const json::Value message = json::Object{{"jsonrpc", "2.0"},
                                             {"method", "textDocument/publishDiagnostics"},
                                             {"params", std::move(params)}};
    writeMessage(forEditor, llvm::formatv("{0}", message).str());
  });
  const auto replies = std::make_shared<Replies>();
  // The editor need not close its end, so nothing can wait for this thread.
  std::thread(forwardToClangd, fromEditor, fdopen(input[1], "wb"), std::move(buildPath), replies)
      .detach();
  toEditor = std::thread(forwardToEditor, fdopen(output[0], "rb"), forEditor, replies);
}

Proxy::~Proxy() {
  llvm::outs().flush();
  dup2(STDERR_FILENO, STDOUT_FILENO);
  toEditor.join();
}

} // namespace streamtidy::editor
