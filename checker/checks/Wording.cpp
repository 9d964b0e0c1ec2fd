// Sites inside library and compiler-written code are shown at the user's call to them.

#include "checks/Wording.h"

namespace streamtidy {

using engine::Site;

SourcePosition positionOf(const ir::Module &module, ir::Location location) {
  if (!location.isValid())
    return {module.files[module.mainFile].path, 1, 1, 0};
  return {module.files[location.file].path, location.line, location.column, location.offset};
}

std::string quoted(llvm::StringRef name) { return ("'" + name + "'").str(); }

FindingBuilder::FindingBuilder(const engine::Context &context, llvm::StringRef check, Site main,
                               engine::FrameId otherFrame)
    : context(context), mainSite(main), anchorSite(main) {
  while (anchorSite.frame != otherFrame) {
    const bool isDeeper = anchorSite.frame > otherFrame;
    const Site call = context.invocations[isDeeper ? anchorSite.frame : otherFrame].call;
    if (!call.isValid())
      break;
    if (isDeeper)
      anchorSite = call;
    else
      otherFrame = call.frame;
  }
  anchorSite = visible(anchorSite);
  finding.check = check;
  finding.position = positionOf(context.program.module, anchorSite.instruction->location);
  finding.function = context.functionAt(anchorSite.frame).name;
}

Site FindingBuilder::visible(Site site) const {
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
  for (const auto &[call, callee] : llvm::reverse(calls)) {
    const ir::Function &function = context.functionAt(callee);
    if (call != anchorSite)
      note(call,
           "through this call to " +
               (function.kind == ir::Function::Kind::Lambda ? "a lambda" : quoted(function.name)))
          .isOperation = true;
  }
  note(site, message).isOperation = true;
}

void FindingBuilder::noteMain(const llvm::Twine &message) {
  if (visible(mainSite) != anchorSite)
    noteOperation(mainSite, message);
}

Finding FindingBuilder::finish(const llvm::Twine &message) {
  finding.message = message.str();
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

std::string describeBuffer(const engine::Context &context, const engine::Use &use) {
  const std::string name =
      use.text.empty() ? context.fields.nameOf(use.footprint.buffer) : use.text.str();
  return name.empty() ? "a buffer" : quoted(name);
}

std::string describeStream(const engine::Context &context, const engine::Operation &operation) {
  const engine::Value stream = *operation.stream;
  if (context.values.kind(stream) == engine::Kind::Hidden)
    return context.values.traits(stream).blocking == engine::Blocking::Legacy
               ? "the default stream"
               : "the per-thread stream";
  const std::string name =
      operation.streamText.empty() ? context.fields.nameOf(stream) : operation.streamText.str();
  return name.empty() ? "a stream" : "stream " + quoted(name);
}

} // namespace streamtidy
