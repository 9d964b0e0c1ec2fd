// A question is the callee with its arguments, told apart only as far as that is certain to matter.

#include "symex/Repeats.h"

#include "symex/Paths.h"
#include "symex/Storage.h"

namespace streamtidy::engine {

Value Repeats::answer(Value question, llvm::function_ref<Value(uint8_t)> make) {
  const auto first = firstAnswers.find(question.id);
  if (first == firstAnswers.end()) {
    const Value made = make(0);
    return firstAnswers[question.id] = made;
  }
  const Value earlier = first->second;
  const Value repeat = make(Repeated);
  if (repeat != earlier)
    originals.try_emplace(repeat.id, original(earlier));
  return repeat;
}

Value Repeats::unknown(std::optional<Value> question, std::optional<Value> before) {
  const auto make = [&](uint8_t flags) {
    if (flags || !before)
      return values.fresh(Kind::Symbol, flags);
    const Value earlier = original(*before);
    const Value repeat = values.fresh(Kind::Symbol, Repeated);
    originals[repeat.id] = earlier;
    return repeat;
  };
  return question ? answer(*question, make) : make(0);
}

Value Repeats::original(Value value) {
  return values.rewrite(
      value, [](const Node &node) { return node.flags & Repeated; },
      [&](Value atom) -> std::optional<Value> {
        if (const auto known = originals.find(atom.id); known != originals.end())
          return known->second;
        const Node &node = values[atom];
        if (node.kind != Kind::Initial)
          return std::nullopt;
        const Value address = original(node.operand(0));
        return originals[atom.id] =
                   values.atom(Kind::Initial, node.number, {address}, node.flags & ~Repeated);
      });
}

static Value contentsAt(Context &context, const State &state, Value address,
                        bool followsBlocks = true) {
  constexpr size_t MostCells = 8;
  llvm::SmallVector<Value, MostCells> contents;
  const Cells *cells = state.memory.find(context.values.base(address));
  if (!cells)
    return address;
  if (cells->size() > MostCells)
    context.concede("an unseen callee's argument is told apart by its first members only");
  for (const Cell &cell : llvm::ArrayRef(*cells).take_front(MostCells)) {
    const Value held = settle(context, state, cell.value);
    const bool isBlock = followsBlocks && context.values.traits(held).space == Space::Heap;
    contents.push_back(isBlock ? contentsAt(context, state, held, false) : held);
  }
  contents.push_back(context.values.subtract(address, context.values.base(address)));
  return context.values.named(Kind::Apply, "contents", contents);
}

Value identifyArgument(Context &context, State &state, const Call &call, size_t index) {
  Values &values = context.values;
  const Value given = settle(context, state, call.arguments[index]);
  const ir::Type &type = context.program.type(call.argumentType(index));
  const ir::Type &object = type.isAggregate() ? type : context.program.type(type.element);
  const bool isRead = type.isAggregate() || object.isConst;
  if (isRead && object.name.starts_with("std::basic_string") && values[given].choiceCount == 0)
    return settle(context, state, Storage(context, state).load(given));
  const Traits &traits = values.traits(values.base(given));
  const bool isValue =
      traits.name.empty() || (!object.isAggregate() && values.base(given) == given);
  return traits.space == Space::Stack && isValue ? contentsAt(context, state, given) : given;
}

std::optional<Value> questionOf(Context &context, State &state, const Call &call,
                                std::optional<size_t> output) {
  const Program &program = context.program;
  Values &values = context.values;
  const ir::TypeId answer =
      output ? program.type(call.argumentType(*output)).element : call.resultType;
  const bool isNumber = program.type(answer).kind < ir::Type::Kind::Pointer;
  if (context.detachedSince ||
      (call.callee && call.callee->isSystem && program.isNamed(call.name, "varying")) ||
      (!isNumber && program.isNamed(unqualified(call.name), "factory")))
    return std::nullopt;
  const bool isConstructor = call.callee && call.callee->kind == ir::Function::Kind::Constructor;
  llvm::SmallVector<Value, 6> parts{values.constant(output ? *output + 1 : 0)};
  for (const size_t index : llvm::seq(call.arguments.size())) {
    const Value given = settle(context, state, call.arguments[index]);
    const ir::Type &pointee = program.pointee(call.argumentType(index));
    const Traits &traits = values.traits(given);
    const bool isLocal = traits.space == Space::Stack;
    if (isLocal && ((isConstructor && index == 0 && traits.name.empty()) ||
                    (!pointee.isConst && !pointee.isAggregate() && pointee.size > 0)))
      continue;
    // A function that is called twice has new variables each time.
    const Value identity = traits.space == Space::Heap && pointee.isConst
                               ? contentsAt(context, state, given)
                               : identifyArgument(context, state, call, index);
    parts.push_back(isLocal && identity == given ? values.named(Kind::Hidden, traits.name)
                                                 : context.repeats.original(identity));
  }
  return values.named(Kind::Hidden, call.callee ? llvm::StringRef(call.callee->symbol) : call.name,
                      parts);
}

} // namespace streamtidy::engine
