// A skeleton guesses no ordering that the signature does not suggest: one that has no effect to
// offer keeps the callee `unseen`, so that pasting it unread changes nothing.

#include "checks/coverage/Concessions.h"

#include "analysis/Interface.h"
#include "checks/common/Wording.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/YAMLParser.h>

namespace streamtidy {
namespace {

std::string sketchEffect(const engine::Program &program, const ir::Function &function) {
  std::string stream;
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  for (const auto &[index, parameter] :
       llvm::enumerate(llvm::drop_begin(function.parameters, function.hasThis))) {
    // By position, since declarations differ in their names, and `result` is a word of the format.
    const std::string argument = "arg" + std::to_string(index);
    if (program.interface().isStreamOrWrapper(parameter.type) && stream.empty())
      stream = argument;
    else if (program.isBuffer(parameter.type))
      (program.pointee(parameter.type).isConst ? reads : writes).push_back(argument);
  }
  const bool isWait = program.isNamedLikeWait(function.name, function.returnType);
  if (stream.empty())
    return isWait ? "unseen  # if it waits: host-wait, with {stream: ...} unless for the device"
                  : "unseen  # if it orders, keeps and releases nothing: []";
  if (isWait)
    return "{host-wait: {stream: " + stream + "}}";
  const auto list = [](llvm::StringRef key, llvm::ArrayRef<std::string> items) {
    return items.empty() ? "" : (", " + key + ": [" + llvm::join(items, ", ") + "]").str();
  };
  return "{enqueue: {stream: " + stream + list("reads", reads) + list("writes", writes) + "}}";
}

std::string sketchModel(const engine::Program &program, const ir::Function &function) {
  const auto parameters = llvm::drop_begin(function.parameters, function.hasThis);
  std::vector<std::string> names;
  std::vector<std::string> patterns;
  for (const ir::Parameter &parameter : parameters) {
    names.push_back(parameter.name.empty() ? "_" : parameter.name);
    patterns.emplace_back("\"*\"");
  }
  if (function.isVariadic)
    patterns.emplace_back("...");
  return "  - name: \"" + llvm::yaml::escape(function.name) + "\"  # (" + llvm::join(names, ", ") +
         ")\n    parameters: [" + llvm::join(patterns, ", ") +
         "]\n    effects: " + sketchEffect(program, function) + "\n";
}

} // namespace

std::vector<Concession> listConcessions(const engine::Program &program) {
  std::vector<Concession> all;
  for (const auto &[key, tally] : program.concessions) {
    const auto [reason, id, instruction] = key;
    const ir::Function &function = program.function(id);
    const bool hasPlace = instruction && instruction->location.isValid();
    all.push_back({reason,
                   positionOf(program.module, hasPlace ? instruction->location : function.location),
                   function.name, tally.times, tally.hidden});
  }
  std::ranges::sort(all);
  return all;
}

std::map<std::string, std::string> sketchModels(const engine::Program &program,
                                                const std::map<std::string, uint64_t> &callees) {
  std::map<std::string, std::string> sketches;
  for (const auto &[id, function] : llvm::enumerate(program.module.functions))
    // A `*` in a name, as in `operator*`, would be a pattern.
    if (callees.contains(function.name) && !function.hasBody() && !program.info(id).model &&
        !llvm::is_contained(function.name, '*'))
      sketches.try_emplace(function.name, sketchModel(program, function));
  return sketches;
}

} // namespace streamtidy
