// An attribute is a word of its object's memory. One that nothing in view has set is unknown, and
// is named by its path.

#include "python/Arrays.h"
#include "python/Runtime.h"
#include "symex/Paths.h"

namespace streamtidy::engine::python {

using namespace ir::dynamic;

std::optional<Value> Runtime::storedAt(State &state, Value address) {
  if (!state.memory.find(values.base(address)))
    return std::nullopt;
  const Value stored = load(state, address);
  const bool isUnset = values.kind(stored) == Kind::Initial && values[stored].operand(0) == address;
  return isUnset ? std::nullopt : std::optional(stored);
}

Value Runtime::bind(Value callee, Argument first) {
  const Value bound = objects.make(Sort::Partial, {callee, first.value});
  objects[bound].bound.list = {first};
  return bound;
}

/// A method, an inner class or a variable of the class that the object is or has.
std::optional<Value> Runtime::classAttribute(State &state, Value object, llvm::StringRef name) {
  const bool isSuper = objects.sortOf(object) == Sort::Super;
  const Value self = isSuper ? objects.of(object).parts.front() : object;
  const std::optional<llvm::StringRef> className = objects.asName(self);
  ir::TypeId type = className ? definitions.findClass(*className) : objects.of(self).type;
  if (type == ir::None)
    type = objects.of(object).type;
  if (type == ir::None)
    return std::nullopt;
  if (const ir::FunctionId method =
          definitions.findMethod(type, name, isSuper ? objects.of(object).type : ir::None);
      method != ir::None) {
    const Value function = values.atom(Kind::Function, method);
    if (definitions.isDecorated(method, "classmethod"))
      return bind(function, {objects.name(context.program.type(type).name)});
    return className || definitions.isDecorated(method, "staticmethod")
               ? function
               : bind(function, {self, "self"});
  }
  for (const ir::TypeId each : definitions.lineage(type)) {
    const std::string &owner = context.program.type(each).name;
    if (definitions.findClass(owner + "." + name.str()) != ir::None)
      return objects.name(owner + "." + name);
    if (const std::optional<Value> stored =
            storedAt(state, objects.attributeAddress(objects.name(owner), name)))
      return stored;
  }
  return std::nullopt;
}

States Runtime::getAttribute(State state, const Argument &object, llvm::StringRef name) {
  if (object.value == objects.none)
    return {};
  const Sort sort = objects.sortOf(object.value);
  const Value address = objects.attributeAddress(object.value, name);
  if (objects.hasClass(object.value, "<version>") && (name == "major" || name == "minor"))
    return getItem(std::move(state), object, {values.constant(name == "minor")});
  if (objects.hasClass(object.value, "<version>") && (name == "release" || name == "base_version"))
    return give(std::move(state), object.value);
  if (values.base(address) == Value{})
    return give(std::move(state), objects.derive(Sort::Number, name, object.value));
  if (const std::optional<Value> stored = storedAt(state, address))
    return give(std::move(state), *stored);
  if (const std::optional<Value> inherited = classAttribute(state, object.value, name)) {
    const Object &method = objects.of(*inherited);
    if (method.sort == Sort::Partial && values.kind(method.parts.front()) == Kind::Function) {
      const auto function = static_cast<ir::FunctionId>(values[method.parts.front()].number);
      if (definitions.isDecorated(function, "property"))
        return call(std::move(state), *inherited, {});
      if (definitions.isDecorated(function, "cached_property"))
        return then(call(std::move(state), *inherited, {}), [&](State path, Value result) {
          store(path, address, result);
          return give(std::move(path), result);
        });
    }
    return give(std::move(state), *inherited);
  }
  const std::optional<llvm::StringRef> owner = objects.asName(object.value);
  if (owner && !owner->ends_with("<module>") && definitions.findClass(*owner) == ir::None) {
    if (std::optional<States> value = callModel(state, (*owner + ".<get>").str(), nullptr, {}))
      return then(std::move(*value), [&](State path, Value result) {
        return getAttribute(std::move(path), {result}, name);
      });
    const std::string dotted = (*owner + "." + name).str();
    std::optional<States> modelled = callModel(state, dotted + ".<get>", nullptr, {});
    return modelled ? std::move(*modelled) : give(std::move(state), objects.name(dotted));
  }
  if (sort != Sort::Instance && !owner) {
    if (std::optional<States> modelled =
            callModelledMethod(state, object, (name + ".<get>").str(), {}))
      return std::move(*modelled);
    const bool isMethod = sort == Sort::List || sort == Sort::Dictionary ||
                          llvm::any_of(objects.of(object.value).classes, [&](llvm::StringRef each) {
                            return definitions.findModel((each + "." + name).str(), true);
                          });
    if (isMethod)
      return give(std::move(state), objects.make(Sort::Method, {object.value, objects.text(name)}));
  }
  const Value unknown = load(state, address);
  objects.noteName(unknown, spelled);
  return give(std::move(state), unknown);
}

States Runtime::setAttribute(State state, const Argument &object, llvm::StringRef name,
                             const Argument &value) {
  if (object.value == objects.none)
    return {};
  for (const Value leaf : objects.leaves(value.value))
    if (objects.sortOf(leaf) == Sort::Handle)
      objects.noteName(leaf, spelled);
  const Value address = objects.attributeAddress(object.value, name);
  const models::FunctionModel *model =
      objects.mayBeArray(object.value)
          ? definitions.findModel((definitions.arrayClass + "." + name + ".<set>").str(), true)
          : nullptr;
  const bool isStorage = model && model->has(models::Effect::Kind::ArrayView);
  const Value old = !model      ? objects.none
                    : isStorage ? arrays.storageOf(state, object.value)
                                : load(state, address);
  if (isStorage)
    arrays.replaceStorage(state, object.value, value.value);
  else
    store(state, address, value.value);
  // `x.data = x.to(dtype)` may keep the memory.
  if (model && !llvm::is_contained(objects.of(value.value).parts, old))
    arrays.disown(state, site, old);
  return give(std::move(state), objects.none);
}

/// A stream or an array that is there already stands for any that a method may put in its place.
void Runtime::forgetChanges(State &state, Value instance) {
  const ir::TypeId type = objects.of(instance).type;
  const auto isTypical = [&](Value leaf) {
    const Sort sort = objects.sortOf(leaf);
    return values.kind(leaf) == Kind::Object &&
           (sort == Sort::Handle || sort == Sort::Array || sort == Sort::Instance);
  };
  for (const ir::TypeId each : definitions.lineage(type))
    for (const ir::FieldId id : context.program.type(each).fields)
      if (const ir::Field &field = context.program.module.fields[id]; field.isPublic) {
        const Value address = objects.attributeAddress(instance, field.name);
        const std::optional<Value> stored = storedAt(state, address);
        if (stored && llvm::none_of(objects.leaves(*stored), [&](Value leaf) {
              return isTypical(leaf) ||
                     llvm::any_of(itemsIn(state, leaf).value_or(llvm::SmallVector<Value, 4>()),
                                  isTypical);
            })) {
          const Value unknown = objects.unknown();
          objects[unknown].parts = {*stored};
          objects[unknown].isInteger =
              objects.isNumber(*stored) && *stored != Value{} && *stored != values.constant(1);
          objects.noteName(unknown, "self." + field.name);
          store(state, address, unknown);
        }
      }
  const Cells *cells = state.memory.find(instance);
  for (const Cell &cell : cells ? *cells : Cells{})
    if (const auto items = itemsIn(state, cell.value);
        items && llvm::all_of(*items, [&](Value item) { return item == objects.none; }))
      store(state, values.add(instance, cell.offset), objects.unknown());
}

} // namespace streamtidy::engine::python
