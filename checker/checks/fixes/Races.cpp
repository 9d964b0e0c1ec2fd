// The two fixes for a race: pass the stream that a call left out, or wait for the other stream.
//
// The second always removes the race, but a better place for it may exist, so it needs judgement.

#include "analysis/CallGraph.h"
#include "checks/common/Wording.h"
#include "checks/fixes/Fixes.h"
#include "checks/fixes/FunctionText.h"
#include "checks/fixes/PassStream.h"
#include "ir/Dynamic.h"

namespace streamtidy {
namespace {

using engine::Site;
using EffectKind = models::Effect::Kind;

class RaceFixer {
public:
  RaceFixer(const engine::Context &context, const engine::Race &race, const SourceText &source)
      : context(context), program(context.program), race(race), source(source),
        builder(context, "", race.later.site, race.earlier.site.frame), anchor(builder.anchor()),
        earlier(builder.leadingTo(race.earlier.site)), function(context.functionAt(anchor.frame)),
        text(program, function, source) {}

  bool canEdit() const {
    return earlier.frame == anchor.frame && text.contains(anchor.instruction->location) &&
           text.contains(earlier.instruction->location) && !race.earlier.capture &&
           !race.later.capture;
  }

  std::vector<Edit> passStream() const {
    if (!race.later.stream || isDefault(race.earlier) == isDefault(race.later))
      return {};
    const bool isEarlierMeant = isDefault(race.later);
    if (!omitsStream(program, function, *(isEarlierMeant ? anchor : earlier).instruction))
      return {};
    return passStreamFix(program, context.invocations[anchor.frame].function,
                         writtenStream(isEarlierMeant ? race.earlier : race.later), source);
  }

  std::vector<Edit> waitFirst() const {
    const std::optional<uint32_t> place = text.placeBefore(anchor.instruction->location.offset);
    if (!place || *place <= earlier.instruction->location.offset || switchesDevice())
      return {};
    const std::string awaited = spell(race.earlier, *place);
    const std::string waiter = race.later.stream ? spell(race.later, *place) : "";
    const std::string api = apiOf(race.earlier.site).str();
    if (awaited.empty() || (race.later.stream && waiter.empty()) || api.empty())
      return {};
    if (!race.later.stream)
      return {text.insertLines(*place, api + "StreamSynchronize(" + awaited + ");")};
    std::vector<std::string> block{"{"};
    for (const std::string &line : eventWait(api, awaited, waiter))
      block.push_back("\t" + line);
    block.emplace_back("}");
    return {text.insertLines(*place, block)};
  }

private:
  static std::vector<std::string> eventWait(const std::string &api, const std::string &awaited,
                                            const std::string &waiter) {
    std::string event = "ready";
    while (llvm::StringRef(awaited + waiter).contains(event))
      event += "Event";
    const bool isDriver = api == "cu";
    return {(isDriver ? "CUevent " : api + "Event_t ") + event + ";",
            isDriver ? "cuEventCreate(&" + event + ", CU_EVENT_DISABLE_TIMING);"
                     : api + "EventCreateWithFlags(&" + event + ", " + api + "EventDisableTiming);",
            api + "EventRecord(" + event + ", " + awaited + ");",
            api + "StreamWaitEvent(" + waiter + ", " + event + ", 0);",
            api + "EventDestroy(" + event + ");"};
  }

  bool isDefault(const engine::Use &use) const {
    return context.values.kind(*use.stream) == engine::Kind::Hidden;
  }

  /// The prefix of the API that the work was enqueued with, which is therefore declared.
  llvm::StringRef apiOf(Site site) const {
    const ir::FunctionId callee = directCallee(*site.instruction);
    if (site.instruction->opcode == ir::Opcode::Launch)
      return llvm::StringRef(program.module.files[program.module.mainFile].path).ends_with(".hip")
                 ? "hip"
                 : "cuda";
    const llvm::StringRef name =
        callee == ir::None ? "" : llvm::StringRef(program.function(callee).name);
    const llvm::StringRef prefix = name.take_while([](char c) { return c >= 'a' && c <= 'z'; });
    if (llvm::is_contained({"cublas", "cudnn", "nccl"}, prefix))
      return "cuda";
    return llvm::is_contained({"cuda", "cu", "hip"}, prefix) ? prefix : "";
  }

  /// Where the warning's function writes the stream, following it up through parameters.
  ir::Range writtenStream(const engine::Use &use) const {
    std::optional<size_t> index =
        streamArgument(program, context.functionAt(use.site.frame), *use.site.instruction);
    for (Site step = use.site; index;) {
      const ir::Function &holder = context.functionAt(step.frame);
      const std::vector<ir::Argument> &given = holder.callSites[step.instruction->index].arguments;
      if (*index >= given.size() || !program.isStream(given[*index].type))
        break;
      if (step.frame == anchor.frame)
        return given[*index].range;
      const llvm::StringRef written = source.text(given[*index].range);
      const auto parameter = llvm::find_if(
          holder.parameters, [&](const ir::Parameter &each) { return each.name == written; });
      const Site call = context.invocations[step.frame].call;
      const FunctionText callee(program, holder, source);
      if (written.empty() || parameter == holder.parameters.end() || !call.isValid() ||
          call.instruction->opcode != ir::Opcode::Call ||
          !callee.isUsableAt(callee.parameter(written), given[*index].range.begin,
                             Rigor::Judgement))
        break;
      index = parameter - holder.parameters.begin();
      step = call;
    }
    return {};
  }

  std::string spell(const engine::Use &use, uint32_t place) const {
    if (isDefault(use)) {
      const bool isLegacy = streamTraits(context, *use.stream).blocking == engine::Blocking::Legacy;
      return isLegacy != program.module.perThreadDefaultStream ? "0" : "";
    }
    const std::optional<Phrase> stream = text.phraseAt(writtenStream(use));
    return stream && text.isUsableAt(*stream, place, Rigor::Judgement) ? stream->text : "";
  }

  /// An event belongs to the current device, which may then not be the stream's.
  bool switchesDevice() const {
    bool switches = false;
    for (const engine::Invocation &invocation : context.invocations)
      forEachInstruction(program.function(invocation.function), [&](const auto &instruction) {
        const models::FunctionModel *model = modelOf(program, instruction);
        switches |= model && model->has(EffectKind::SetDevice);
      });
    const auto deviceOf = [&](const engine::Use &use) {
      return streamTraits(context, *use.stream).device;
    };
    return switches && race.later.stream &&
           (!deviceOf(race.earlier) || deviceOf(race.earlier) != deviceOf(race.later));
  }

  const engine::Context &context;
  const engine::Program &program;
  const engine::Race &race;
  const SourceText &source;
  FindingBuilder builder;
  Site anchor;
  Site earlier; ///< The earlier operation, or the call beside the anchor that leads to it.
  const ir::Function &function;
  FunctionText text;
};

} // namespace

void addRaceFix(Finding &finding, const engine::Context &context, const engine::Race &race,
                const SourceText &source) {
  const RaceFixer fixer(context, race, source);
  if (ir::dynamic::isPython(context.program.module) || !fixer.canEdit())
    return;
  finding.fix = fixer.passStream();
  if (finding.fix.empty() && !finding.notes.empty())
    finding.notes.back().fix = fixer.waitFirst();
}

} // namespace streamtidy
