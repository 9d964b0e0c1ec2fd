// An operand that cannot be evaluated, such as a member that this version of a library lacks,
// becomes a blurred value, about which nothing is reported.

#include "cuda/effects/Operands.h"

#include "cuda/capture/Captures.h"
#include "cuda/order/Streams.h"
#include "cuda/resources/Resources.h"
#include "symex/Paths.h"

namespace streamtidy::engine {
namespace {

using models::Expression;
using Form = Expression::Kind;

constexpr int64_t WordSize = 8;

/// For a library's handle in a field: the field that holds its stream, in the low half, and the
/// distance to it.
constexpr Aspect StreamFieldAspect{keepIfEqual};
constexpr unsigned HalfBits = 32;

/// The offset and type of a member, looking through base classes.
std::optional<std::pair<int64_t, ir::FieldId>>
findMember(const Program &program, ir::TypeId record, llvm::StringRef name, unsigned depth = 0) {
  constexpr unsigned DeepestBase = 16;
  for (ir::FieldId id : program.type(record).fields) {
    const ir::Field &field = program.module.fields[id];
    const auto offset = static_cast<int64_t>(field.offset);
    if (!field.isBase && field.name == name)
      return std::pair(offset, id);
    if ((field.isBase || field.name.empty()) && depth < DeepestBase)
      if (const auto inherited = findMember(program, field.type, name, depth + 1))
        return std::pair(offset + inherited->first, inherited->second);
  }
  return std::nullopt;
}

/// Of the first base at any depth, which stands for the object whatever class it is seen as:
/// in `struct Derived : Base { virtual ~Derived(); }` it follows the table's address.
int64_t rootOffset(const Program &program, ir::TypeId record) {
  const std::vector<ir::FieldId> &fields = program.type(record).fields;
  if (fields.empty() || !program.module.fields[fields.front()].isBase)
    return 0;
  const ir::Field &base = program.module.fields[fields.front()];
  return static_cast<int64_t>(base.offset) + rootOffset(program, base.type);
}

} // namespace

std::optional<size_t> Operands::argumentIndex(const Expression &expression) const {
  switch (expression.kind) {
  case Form::This:
    return 0;
  case Form::Argument:
    return expression.number + call.hasThis();
  case Form::Parameter:
    for (size_t index = 0; call.callee && index < call.callee->parameters.size(); ++index)
      if (call.callee->parameters[index].name == expression.name)
        return index;
    return expression.name == "self" && call.hasThis() ? std::optional(0) : std::nullopt;
  case Form::AnyStream:
  case Form::EnvStream:
    for (size_t index = call.hasThis(); index < call.arguments.size(); ++index) {
      const ir::TypeId type = call.argumentType(index);
      const ir::Type &given = context.program.type(type);
      if (context.program.isStream(given.isReference ? given.element : type) ||
          context.program.isStreamWrapper(type))
        return index;
    }
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

llvm::StringRef Operands::text(const Expression &expression) const {
  if (const std::optional<size_t> index = argumentIndex(expression))
    return call.argumentText(*index);
  if (expression.operands.empty() || expression.kind == Form::Member ||
      expression.kind == Form::State)
    return "";
  llvm::StringRef inner = text(expression.operands.front());
  if (expression.kind == Form::Dereference)
    inner.consume_front("&");
  return inner;
}

Operands::Result Operands::evaluateArgument(size_t index) {
  if (index >= call.arguments.size())
    return {values.blurred()};
  const ir::TypeId id = call.argumentType(index);
  const ir::Type &type = context.program.type(id);
  const Value given = settle(context, state, call.arguments[index]);
  if (type.isReference)
    return {given, type.element,
            context.program.type(type.element).kind != ir::Type::Kind::Function};
  return {given, id, type.isAggregate()};
}

Value Operands::argument(size_t index) { return read(evaluateArgument(index)); }

Value Operands::read(Result result) {
  if (!result.isPlace)
    return result.value;
  const Program &program = context.program;
  if (program.isStreamWrapper(result.type) || program.isPointerWrapper(result.type))
    result.type = ir::None;
  else if (program.type(result.type).isAggregate())
    return result.value;
  const Value loaded =
      settle(context, state, Storage(context, state).load(result.value, result.type));
  // What a library keeps for a handle may have been set out of view to anything, such as the
  // stream that is passed beside the handle.
  const Node &place = values[result.value];
  const bool isUnset = place.kind == Kind::Hidden && !place.terms.empty() &&
                       values.kind(loaded) == Kind::Initial &&
                       values[loaded].operand(0) == result.value;
  return isUnset ? unsetState(result.value) : loaded;
}

/// The handle, if the place is `state(stream, handle)`.
std::optional<Value> Operands::handleOfStream(Value place) {
  if (values.kind(place) != Kind::Hidden || values[place].terms.size() != 1)
    return std::nullopt;
  const Value handle = values[place].operand(0);
  return place == Storage(context, state).hidden("stream", {handle}) ? std::optional(handle)
                                                                     : std::nullopt;
}

/// Where the value was read from, and where it has been stored.
llvm::SmallVector<Value, 2> Operands::placesOf(Value value) const {
  llvm::SmallVector<Value, 2> places;
  if (values.kind(value) == Kind::Initial)
    places.push_back(values[value].operand(0));
  for (const Memory::Entry &object : state.memory.objects())
    for (const Cell &cell : *object.cells)
      if (cell.value == value && !cell.isMirror && values.kind(object.base) != Kind::Hidden)
        places.push_back(values.add(values.add(object.base, cell.variable), cell.offset));
  return places;
}

void Operands::noteStreamOfHandle(Value handle, Value stream) {
  const auto streamPlaces = placesOf(stream);
  for (const Value field : placesOf(handle)) {
    const auto *beside = llvm::find_if(
        streamPlaces, [&](Value place) { return values.base(place) == values.base(field); });
    const std::optional<FieldKey> key = context.fields.keyOf(field);
    if (!key)
      continue;
    // The elements of an array share a key, so only plain fields can be told apart.
    const ir::FieldId holder = context.fields.fieldAt(field);
    const bool arePlain =
        beside != streamPlaces.end() && holder != ir::None &&
        context.fields.fieldAt(*beside) != ir::None &&
        !context.program.type(context.program.module.fields[holder].type).isAggregate();
    const int64_t distance =
        arePlain ? values.asConstant(values.subtract(*beside, field)).value_or(0) : 0;
    context.fields.note(*key, StreamFieldAspect,
                        distance ? distance << HalfBits | context.fields.fieldAt(*beside) : 0);
  }
}

/// A method that is checked alone remembers which member's stream its class gives to a handle.
Value Operands::unsetState(Value place) {
  const std::optional<Value> handle = handleOfStream(place);
  if (!handle || values.kind(*handle) != Kind::Initial || state.memory.find(place))
    return values.blurred();
  const Value holder = values[*handle].operand(0);
  const std::optional<FieldKey> key = context.fields.keyOf(holder);
  const int64_t fact = key ? context.fields.consult(*key, StreamFieldAspect) : 0;
  if (fact == 0)
    return values.blurred();
  const Value field = values.add(holder, fact >> HalfBits);
  context.fields.noteField(field, static_cast<ir::FieldId>(fact));
  const Value stream = Storage(context, state).load(field);
  return values.kind(stream) == Kind::Initial && values[stream].operand(0) == field
             ? stream
             : values.blurred();
}

int64_t Operands::elementSize(const Expression &container) {
  const Program &program = context.program;
  ir::TypeId type = object(evaluate(container)).type;
  // An iterator's first template argument may be the pointer class that it adapts.
  do {
    if (program.type(type).typeArguments.empty())
      return 1;
    type = program.type(type).typeArguments.front();
  } while (program.isPointerWrapper(type));
  return std::max<int64_t>(1, program.type(type).size);
}

Operands::Result Operands::object(Result result) {
  if (result.isPlace && context.program.type(result.type).isAggregate())
    return result;
  return {read(result), context.program.type(result.type).element, true};
}

Operands::Result Operands::evaluateMember(const Expression &expression) {
  const Result record = object(evaluate(expression.operands[0]));
  const auto member = findMember(context.program, record.type, expression.name);
  if (!member)
    return {values.blurred()};
  const Value address = values.add(record.value, member->first);
  context.fields.noteField(address, member->second);
  return {address, context.program.module.fields[member->second].type, true};
}

Value Operands::evaluateOperator(const Expression &expression) {
  llvm::SmallVector<Value, 4> operands;
  for (const Expression &operand : expression.operands)
    operands.push_back(value(operand));
  switch (expression.kind) {
  case Form::Not:
    return values.isZero(operands[0]);
  case Form::Multiply:
    return values.multiply(operands[0], operands[1]);
  case Form::Divide:
    return values.divide(operands[0], operands[1]);
  case Form::Add:
    return values.add(operands[0], operands[1]);
  case Form::Subtract:
    return values.subtract(operands[0], operands[1]);
  case Form::BitAnd:
    return values.bitAnd(operands[0], operands[1]);
  case Form::Equal:
    return values.isZero(values.subtract(operands[0], operands[1]));
  case Form::NotEqual:
    return values.isNonZero(values.subtract(operands[0], operands[1]));
  case Form::And:
    return values.bitAnd(values.isNonZero(operands[0]), values.isNonZero(operands[1]));
  case Form::Or:
    return values.bitOr(values.isNonZero(operands[0]), values.isNonZero(operands[1]));
  case Form::State:
    return values.named(Kind::Hidden, expression.name, operands);
  case Form::Stable: {
    for (auto [operand, written] : llvm::zip(operands, expression.operands))
      if (written.kind == Form::This || written.kind == Form::AddressOf)
        operand = values.add(
            operand,
            rootOffset(
                context.program,
                object(evaluate(written.kind == Form::This ? written : written.operands[0])).type));
    const Value stable = values.named(Kind::Apply, expression.name, operands);
    applyType(context, stable, ir::None);
    return stable;
  }
  case Form::StableNumber: {
    const Value number = values.named(Kind::Apply, expression.name, operands);
    values.editTraits(number).isTyped = true;
    values.editTraits(number).bounds.low = 0;
    return number;
  }
  case Form::OnDevice:
    return isOnDevice(context, state, operands[0]);
  case Form::UsesType:
    return values.constant(llvm::any_of(llvm::seq(call.arguments.size()), [&](size_t index) {
      return context.program.isBuiltOn(call.argumentType(index), expression.name);
    }));
  case Form::Certainly:
    return values.constant(state.constraints.truth(values, operands[0]) == true);
  case Form::Pinned: {
    const Space space = spaceOf(context, state, operands[0]);
    return values.constant(space == Space::Pinned || space == Space::Managed);
  }
  case Form::Capturing:
    return values.constant(
        Captures(context, state).holding(Streams(context, state).timeline(operands[0])) != nullptr);
  case Form::Span:
    return operands[0];
  default:
    return values.blurred();
  }
}

Operands::Result Operands::evaluate(const Expression &expression) {
  const Program &program = context.program;
  switch (expression.kind) {
  case Form::Number:
    return {values.constant(expression.number)};
  case Form::This:
  case Form::Argument:
  case Form::Parameter:
  case Form::AnyStream:
    if (const std::optional<size_t> index = argumentIndex(expression))
      return evaluateArgument(*index);
    return {expression.kind == Form::AnyStream ? Value{} : values.blurred()};
  case Form::EnvStream: {
    if (const std::optional<size_t> index = argumentIndex(expression))
      return evaluateArgument(*index);
    const ir::Type &last = program.type(evaluateArgument(call.arguments.size() - 1).type);
    return {last.isAggregate() && last.size > 1 ? values.blurred() : Value{}};
  }
  case Form::Result:
    return {call.destination.value_or(state.returned), call.resultType,
            call.destination.has_value()};
  case Form::Member:
    return evaluateMember(expression);
  case Form::Word:
    return {values.add(object(evaluate(expression.operands[0])).value,
                       values.scale(value(expression.operands[1]), WordSize)),
            ir::None, true};
  case Form::Dereference: {
    const Result pointer = evaluate(expression.operands[0]);
    const Result pointee = object(pointer);
    // An operand without a type, as through a function pointer, points to a word.
    return {pointee.value, program.type(pointee.type).size ? pointee.type : ir::None, true};
  }
  case Form::AddressOf:
    return {evaluate(expression.operands[0]).value};
  case Form::SizeOf:
    return {values.constant(
        std::max<int64_t>(1, program.type(evaluate(expression.operands[0]).type).size))};
  case Form::ElementSize:
    return {values.constant(elementSize(expression.operands[0]))};
  default:
    return {evaluateOperator(expression), ir::None, expression.kind == Form::State};
  }
}

Value Operands::value(const Expression &expression) { return read(evaluate(expression)); }

Value Operands::valueOr(const models::Effect &effect, models::Key key, Value fallback) {
  const Expression *expression = effect.find(key);
  return expression ? value(*expression) : fallback;
}

bool Operands::holds(const models::Effect &effect, models::Key key) {
  return state.constraints.truth(values, valueOr(effect, key)) == true;
}

void Operands::assign(const Expression &place, Value value) {
  if (place.kind == Form::Result && !call.destination) {
    state.returned = value;
    return;
  }
  const Result target = evaluate(place);
  // The 0 that every new handle starts with says nothing about the stream that it gets next.
  if (const std::optional<Value> handle = handleOfStream(target.value);
      handle && (value != Value{} || values.kind(*handle) != Kind::Object))
    noteStreamOfHandle(*handle, value);
  if (target.isPlace)
    Storage(context, state)
        .store(target.value, value,
               context.program.type(target.type).isAggregate() ? ir::None : target.type);
}

} // namespace streamtidy::engine
