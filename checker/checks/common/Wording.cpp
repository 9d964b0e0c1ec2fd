// Sites inside library and compiler-written code are shown at the user's call to them.

#include "checks/common/Wording.h"

#include "checks/common/Naming.h"
#include "checks/drawing/Drawing.h"

namespace streamtidy {

using engine::Site;

SourcePosition positionOf(const ir::Module &module, ir::Location location) {
  if (!location.isValid())
    return {module.files[module.mainFile].path, 1, 1, 0};
  return {module.files[location.file].path, location.line, location.column, location.offset};
}

std::string quoted(llvm::StringRef name) { return ("'" + name + "'").str(); }

engine::FrameId commonFrame(const engine::Context &context, engine::FrameId a, engine::FrameId b) {
  while (a != b && context.invocations[std::max(a, b)].call.isValid())
    (a > b ? a : b) = context.invocations[std::max(a, b)].call.frame;
  return std::min(a, b);
}

FindingBuilder::FindingBuilder(const engine::Context &context, llvm::StringRef check, Site main,
                               engine::FrameId otherFrame)
    : context(context), mainSite(main), anchorSite(main) {
  const engine::FrameId common = commonFrame(context, main.frame, otherFrame);
  while (anchorSite.frame > common && context.invocations[anchorSite.frame].call.isValid())
    anchorSite = context.invocations[anchorSite.frame].call;
  anchorSite = visible(anchorSite);
  finding.check = check;
  finding.position = positionOf(context.program.module, anchorSite.instruction->location);
  finding.function = context.functionAt(anchorSite.frame).name;
}

Site visibleSite(const engine::Context &context, Site site) {
  while (true) {
    const ir::Function &function = context.functionAt(site.frame);
    const Site call = context.invocations[site.frame].call;
    if (!call.isValid() ||
        (!function.isSystem && !function.isImplicit && site.instruction->location.isValid()))
      return site;
    site = call;
  }
}

Site FindingBuilder::leadingTo(Site site) const {
  while (site.frame > anchorSite.frame && context.invocations[site.frame].call.isValid())
    site = context.invocations[site.frame].call;
  return site;
}

Note &FindingBuilder::note(Site site, const llvm::Twine &message) {
  return finding.notes.emplace_back(
      Note{positionOf(context.program.module, visible(site).instruction->location), message.str()});
}

void FindingBuilder::noteOperation(Site site, const llvm::Twine &message) {
  llvm::SmallVector<std::pair<Site, engine::FrameId>, 8> calls;
  for (Site inner = visible(site);
       inner.frame > anchorSite.frame && context.invocations[inner.frame].call.isValid();) {
    const Site call = visible(context.invocations[inner.frame].call);
    calls.emplace_back(call, inner.frame);
    inner = call;
  }
  // Of a long chain, the calls within other files are a library's own business.
  constexpr size_t LongestChain = 2;
  const ir::FileId file = anchorSite.instruction->location.file;
  for (const auto &[call, callee] : llvm::reverse(calls)) {
    const ir::Function &function = context.functionAt(callee);
    const bool isFolded = calls.size() > LongestChain && call.instruction->location.file != file;
    const std::string name =
        function.kind == ir::Function::Kind::Lambda ? "a lambda" : quoted(function.name);
    if (call != anchorSite)
      note(call, isFolded ? "" : "through this call to " + name).isOperation = true;
  }
  note(site, message).isOperation = true;
  operations.push_back(site);
}

void FindingBuilder::noteMain(const llvm::Twine &message) {
  if (visible(mainSite) != anchorSite)
    noteOperation(mainSite, message);
}

void FindingBuilder::noteAtEntry(const llvm::Twine &message) {
  finding.notes.push_back(
      {.position = positionOf(context.program.module, context.functionAt(0).location),
       .message = message.str(),
       .isAssumption = true});
}

Finding FindingBuilder::finish(const llvm::Twine &message) {
  finding.message = message.str();
  if (finding.diagram.steps.empty())
    finding.diagram = drawOperations(context, mainSite, operations, anchorSite.frame);
  if (const auto &assumption = engine::Machine::of(context).assumption)
    finding.notes.insert(
        finding.notes.begin(),
        {.position = positionOf(context.program.module,
                                context.program.function(assumption->first).location),
         .message = assumption->second,
         .isAssumption = true});
  return std::move(finding);
}

std::string describeCall(const engine::Context &context, Site site) {
  const ir::Instruction &instruction = *site.instruction;
  if (instruction.opcode != ir::Opcode::Call && instruction.opcode != ir::Opcode::Launch)
    return "";
  const ir::Operand &callee = instruction.operands[0];
  llvm::StringRef name =
      callee.kind == ir::Operand::Kind::Function
          ? context.program.function(callee.value).name
          : context.functionAt(site.frame).callSites[instruction.index].pointerName;
  name = models::withoutVariantSuffixes(name);
  if (instruction.opcode == ir::Opcode::Launch)
    return name.empty() ? "a kernel" : "kernel " + quoted(name);
  return name.empty() ? "a call" : quoted(name);
}

std::string describeBuffer(const engine::Context &context, const engine::Use &use,
                           engine::FrameId seenFrom) {
  const std::string name = nameAt(context, use.footprint.buffer, use.text, use.site, seenFrom);
  return name.empty() ? "a buffer" : quoted(name);
}

std::string describeStream(const engine::Context &context, const engine::Operation &operation,
                           engine::FrameId seenFrom) {
  const engine::Value stream = *operation.stream;
  // In Python it stands for the caller's.
  if (context.values.kind(stream) == engine::Kind::Hidden && context.runOperation)
    return "the current stream";
  if (context.values.kind(stream) == engine::Kind::Hidden)
    return streamTraits(context, stream).blocking == engine::Blocking::Legacy
               ? "the default stream"
               : "the per-thread stream";
  // A model's `state(stream)`, as the caller left it.
  if (const engine::Node &node = context.values[stream];
      operation.streamText.empty() && node.kind == engine::Kind::Initial &&
      context.values.kind(node.operand(0)) == engine::Kind::Hidden &&
      context.values[node.operand(0)].terms.empty())
    return "the current stream";
  const std::string name = nameAt(context, stream, operation.streamText, operation.site, seenFrom);
  // `buffer.resize(n)` works on a stream that the buffer keeps.
  if (!name.empty() && llvm::StringRef(context.fields.nameOf(stream)).starts_with(name + ".") &&
      !llvm::StringRef(name).contains_insensitive("stream"))
    return "the stream of " + quoted(name);
  if (!name.empty())
    return "stream " + quoted(name);
  if (context.runOperation)
    return "an unnamed stream";
  const std::string user = operation.site.isValid()
                               ? describeCall(context, callIn(context, operation.site, seenFrom))
                               : "";
  return user.empty() ? "a stream" : "the stream of " + user;
}

} // namespace streamtidy
