// Takes a call's meaning from its model, else from its types, else from its name.

#include "analysis/valueflow/Actions.h"

#include <map>

namespace streamtidy::valueflow {
namespace {

using ir::Opcode;
using models::Key;
using EffectKind = models::Effect::Kind;
using Kind = Action::Kind;
using TypeKind = ir::Type::Kind;

constexpr unsigned DeepestCallee = 3;
constexpr unsigned DeepestWithStream = 6;
constexpr size_t MostInstructions = 20000;

class CallReader {
public:
  CallReader(Terms &terms, const Frame &frame, Site site, Actions &actions)
      : terms(terms), program(terms.program), frame(frame), site(site),
        callee(program, program.function(site.function), *site.instruction), actions(actions) {}

  void read() {
    if (callee.model)
      for (const models::Effect &effect : callee.model->effects)
        readEffect(effect);
    for (size_t index = 0; index < callee.site.arguments.size(); ++index)
      readArgument(index);
    if (!callee.isEntered && !readHolder())
      readOutputs();
    if (diagnoses())
      use(Kind::Diagnose, Role::None, {});
  }

private:
  void assign(Kind kind, const Term &target, const Term &value = {}, Role role = Role::None) {
    if (!target.isValue())
      return;
    assigned.push_back(target.variable);
    actions.push_back({kind, role, target, value, site, site});
  }

  void use(Kind kind, Role role, const Term &value) {
    actions.push_back({kind, role, {}, value, site, site});
  }

  Term operand(const models::Effect &effect, Key key) {
    const models::Expression *expression = effect.find(key);
    return expression ? terms.of(frame, site, *expression) : Term{};
  }

  void readSet(const models::Effect &effect) {
    const Term value = operand(effect, Key::Value);
    const models::Expression &target = *effect.find(Key::Target);
    if (target.kind == models::Expression::Kind::State && target.name == "stream")
      use(Kind::Select, Role::Stream, value);
    else if (value.kind != Term::Kind::Unknown)
      assign(Kind::Copy, operand(effect, Key::Target), value);
  }

  void readEffect(const models::Effect &effect) {
    const Term stream = operand(effect, Key::Stream);
    switch (effect.kind) {
    case EffectKind::Set:
      return readSet(effect);
    case EffectKind::Create:
      if (effect.word(Key::As) == "stream")
        assign(Kind::Create, operand(effect, Key::Out), {}, Role::Stream);
      return;
    case EffectKind::Release:
      return use(Kind::Destroy, Role::None, operand(effect, Key::Handle));
    case EffectKind::SetDevice:
      return effect.find(Key::Device)
                 ? use(Kind::Select, Role::Device, operand(effect, Key::Device))
                 : use(Kind::SwitchContext, Role::None, {});
    case EffectKind::Free:
      if (!effect.find(Key::Stream) && !effect.find(Key::Cached))
        use(Kind::WaitForAll, Role::None, {});
      return;
    case EffectKind::Record:
      return use(Kind::Record, Role::Stream, stream);
    case EffectKind::BeginCapture:
      return use(Kind::BeginCapture, Role::Stream, stream);
    case EffectKind::Wait:
    case EffectKind::Query:
    case EffectKind::HostWait:
      if (effect.find(Key::ForStream))
        use(Kind::Wait, Role::Stream, operand(effect, Key::ForStream));
      if (effect.find(Key::Stream))
        return use(Kind::Wait, Role::Stream, stream);
      return use(effect.find(Key::Event) ? Kind::Wait : Kind::WaitForAll, Role::None, {});
    case EffectKind::Copy:
    case EffectKind::Fill:
      if (!effect.find(Key::Stream))
        return use(effect.kind == EffectKind::Copy ? Kind::WaitForAll : Kind::Enqueue, Role::Stream,
                   Term::constant(0));
      [[fallthrough]];
    case EffectKind::Enqueue:
    case EffectKind::Launch:
    case EffectKind::GraphLaunch:
    case EffectKind::HostFunction:
      return use(Kind::Enqueue, Role::Stream, stream);
    default:
      return;
    }
  }

  /// The toolkit declares its ordinals as plain integers, but names them consistently.
  bool isDeviceParameter(size_t index) const {
    if (!callee.model || !callee.function || index >= callee.function->parameters.size())
      return false;
    const ir::Parameter &parameter = callee.function->parameters[index];
    const ir::Type &type = program.type(parameter.type);
    const ir::TypeId number = type.kind == TypeKind::Pointer ? type.element : parameter.type;
    return program.isNamed(parameter.name, "ordinal-parameter") &&
           program.type(number).kind == TypeKind::Integer && !program.isAddress(number);
  }

  void readArgument(size_t index) {
    const ir::TypeId type = callee.argumentType(index);
    const bool isOrdinal = isDeviceParameter(index) && program.type(type).kind == TypeKind::Integer;
    const Role role = isOrdinal ? Role::Device : roleOfType(program, type);
    if (role == Role::None || isOutParameter(program, type) || isHolderCall())
      return;
    use(callee.isEntered || callee.model ? Kind::Pass : kindByName(role), role,
        terms.passedValue(frame, site, index));
  }

  Kind kindByName(Role role) const {
    const llvm::StringRef name = engine::unqualified(callee.name);
    if (role == Role::Stream && program.isNamedLikeWait(name))
      return Kind::Wait;
    if (program.isNamed(name, "release"))
      return Kind::Destroy;
    const bool selects = program.isNamed(name, "setter") &&
                         name.ends_with_insensitive(role == Role::Stream ? "stream" : "device");
    return selects ? Kind::Select : Kind::Pass;
  }

  bool isHolderCall() const {
    return !callee.model && callee.hasThis() && isLibrary(program, *callee.function) &&
           (callee.isConstructor() || callee.isLibraryCall("holder-store") ||
            callee.isLibraryCall("holder-choice"));
  }

  /// A library's holder takes the values that it is given, and an iterator stands for its
  /// container.
  bool readHolder() {
    if (!isHolderCall())
      return false;
    const bool isChoice = callee.isLibraryCall("holder-choice");
    const Term target = isChoice ? terms.resultOf(frame, site) : terms.passedValue(frame, site, 0);
    for (size_t index = isChoice ? 0 : 1; index < std::min<size_t>(2, callee.site.arguments.size());
         ++index)
      if (!program.isNamed(program.type(callee.argumentType(index)).name, "nothing"))
        assign(Kind::Copy, target, terms.passedValue(frame, site, index));
    return true;
  }

  void produce(const Term &target, Role role) {
    if (!llvm::is_contained(assigned, target.variable))
      assign(Kind::Produce, target, {}, role);
  }

  void readOutputs() {
    if (callee.site.destination.isPresent() || site.instruction->result != ir::None) {
      const bool isWrapper = callee.function && holdsStream(program, callee.function->returnType);
      produce(terms.resultOf(frame, site), isWrapper ? Role::Stream : Role::None);
    }
    if (callee.isLibraryCall("identity") || callee.effect(EffectKind::ParseArguments))
      return;
    for (size_t index = callee.hasThis(); index < callee.site.arguments.size(); ++index)
      if (isOutParameter(program, callee.argumentType(index)))
        produce(terms.pointee(terms.of(frame, site.instruction->operands[index + 1])),
                isDeviceParameter(index) ? Role::Device : Role::None);
  }

  /// A call that takes a status only reports another call's failure.
  bool diagnoses() const {
    const llvm::StringRef name = engine::unqualified(callee.name);
    const bool checksStatus =
        llvm::any_of(llvm::zip(callee.site.arguments, llvm::drop_begin(site.instruction->operands)),
                     [&](const auto &argument) {
                       return program.isStatus(std::get<0>(argument).type) &&
                              std::get<1>(argument).kind != ir::Operand::Kind::Constant;
                     });
    return !callee.site.arguments.empty() && !checksStatus &&
           (program.isNamed(name, "output") || program.isNamed(name, "message"));
  }

  Terms &terms;
  const engine::Program &program;
  const Frame &frame;
  const Site site;
  const Callee callee;
  Actions &actions;
  llvm::SmallVector<VariableId, 2> assigned;
};

class Collector {
public:
  explicit Collector(Terms &terms) : terms(terms) {}

  Actions actions;

  void readBlock(const Frame &frame, ir::BlockId block, Site outermost) {
    const ir::Function &function = terms.program.function(frame.function);
    for (const ir::Instruction &instruction : function.blocks[block].instructions) {
      if (frame.caller && ++instructions > MostInstructions)
        return;
      const Site site{frame.function, block, &instruction};
      readInstruction(frame, site, frame.caller ? outermost : site);
    }
  }

private:
  /// A callee's own variables and its handling of errors say nothing of the caller's choice.
  bool staysInCallee(const Frame &frame, const Action &action) const {
    if (!action.assigns())
      return action.kind == Kind::Diagnose && action.site.block != 0;
    const Variable &target = terms[action.target.variable];
    return target.isInFunction() && target.owner == frame.function;
  }

  /// Each call in a chain like `wait(StreamView earlier)` gets its own copy of the wrapper.
  void seeThroughCopies(Action &action) {
    if (action.value.isValue())
      action.value = original(action.value);
    if (!action.assigns())
      return;
    const Term &target = action.target;
    originals.erase(target.path);
    originals.erase(target.objectPath);
    const bool isKnown = action.value.isValue() || action.value.kind == Term::Kind::Constant;
    if (action.kind == Kind::Copy && isKnown &&
        (isTemporaryWrapper(target.variable) || isTemporaryWrapper(target.object)))
      originals[target.path] = action.value;
  }

  Term original(Term value) const {
    if (const auto whole = originals.find(value.objectPath);
        whole != originals.end() && whole->second.isValue())
      value = terms.memberOf(whole->second, value);
    const auto entry = originals.find(value.path);
    return entry == originals.end() ? value : entry->second;
  }

  bool isTemporaryWrapper(VariableId id) const {
    return id != ir::None && terms.isTemporary(id) && holdsStream(terms.program, terms[id].type);
  }

  bool takesStream(const ir::Function &function) const {
    const engine::Program &program = terms.program;
    return llvm::any_of(function.parameters, [&](const ir::Parameter &parameter) {
      const ir::Type &type = program.type(parameter.type);
      return program.isStream(parameter.type) ||
             holdsStream(program, type.kind == TypeKind::Pointer ? type.element : parameter.type);
    });
  }

  void readInstruction(const Frame &frame, Site site, Site outermost) {
    Actions own;
    appendActions(terms, frame, site, own);
    for (Action &action : own) {
      action.outermost = outermost;
      seeThroughCopies(action);
      if (!frame.caller || !staysInCallee(frame, action))
        actions.push_back(action);
    }
    if (site.instruction->opcode != Opcode::Call || frame.depth == DeepestWithStream)
      return;
    const Callee callee(terms.program, terms.program.function(frame.function), *site.instruction);
    if (!callee.isEntered || callee.function->kind == ir::Function::Kind::Destructor ||
        (frame.depth >= DeepestCallee && !takesStream(*callee.function)))
      return;
    const Frame inner = frame.enter(callee.id, *site.instruction);
    for (ir::BlockId block = 0; block < callee.function->blocks.size(); ++block)
      readBlock(inner, block, outermost);
  }

  Terms &terms;
  size_t instructions = 0;
  std::map<uint64_t, Term> originals; ///< What temporary wrappers and their members hold, by path.
};

} // namespace

Role roleOfType(const engine::Program &program, ir::TypeId id) {
  if (program.type(id).isReference)
    id = program.type(id).element;
  if (program.isStream(id) || program.isStreamWrapper(id))
    return Role::Stream;
  const bool isOrdinal = llvm::any_of(program.type(id).aliases, [&](llvm::StringRef alias) {
    return program.isNamed(alias, "ordinal-type");
  });
  return isOrdinal ? Role::Device : Role::None;
}

bool holdsStream(const engine::Program &program, ir::TypeId id, unsigned depth) {
  const ir::Type &type = program.type(id);
  if (program.isStreamWrapper(id) || (depth > 0 && program.isStream(id)))
    return true;
  if (type.kind != TypeKind::Record || depth > 2)
    return false;
  const auto holds = [&](ir::TypeId part) { return holdsStream(program, part, depth + 1); };
  if (program.isNamed(type.name, "opaque-record"))
    return program.isNamed(type.name, "optional") && llvm::any_of(type.typeArguments, holds);
  return llvm::StringRef(type.name).ends_with("Stream") ||
         llvm::any_of(type.fields,
                      [&](ir::FieldId field) { return holds(program.module.fields[field].type); });
}

bool isOutParameter(const engine::Program &program, ir::TypeId id) {
  const ir::Type &element = program.pointee(id);
  return program.type(id).kind == TypeKind::Pointer && !element.isConst &&
         (element.kind == TypeKind::Pointer || element.kind == TypeKind::Bool ||
          (element.kind == TypeKind::Integer && element.name != "char"));
}

void appendActions(Terms &terms, const Frame &frame, Site site, Actions &actions) {
  const ir::Instruction &instruction = *site.instruction;
  const auto operand = [&](size_t index) { return terms.of(frame, instruction.operands[index]); };
  const auto copy = [&](const Term &target, const Term &value) {
    if (target.isValue())
      actions.push_back({Kind::Copy, Role::None, target, value, site, site});
  };
  if (instruction.opcode == Opcode::Call)
    CallReader(terms, frame, site, actions).read();
  else if (instruction.opcode == Opcode::Launch)
    actions.push_back({Kind::Enqueue, Role::Stream, {}, operand(3), site, site});
  else if (instruction.opcode == Opcode::Store)
    copy(terms.pointee(operand(0)), operand(1));
  else if (instruction.opcode == Opcode::CopyBytes)
    copy(terms.pointee(operand(0)), terms.pointee(operand(1)));
  else if (instruction.opcode == Opcode::Return && !instruction.operands.empty())
    copy(terms.resultOf(frame.function), operand(0));
  if (instruction.result != ir::None && terms.isAssignedTwice(frame.function, instruction.result))
    copy(terms.registerOf(frame.function, instruction.result, instruction.type),
         terms.of(frame, site));
}

Actions actionsOf(Terms &terms, ir::FunctionId function, llvm::ArrayRef<ir::BlockId> blocks) {
  Collector collector(terms);
  for (const ir::BlockId block : blocks)
    collector.readBlock({function}, block, {});
  return std::move(collector.actions);
}

} // namespace streamtidy::valueflow
