// Read from declarations alone, so that it also holds for classes that are defined elsewhere.

#include "analysis/Interface.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace streamtidy::engine {

namespace {

using TypeKind = ir::Type::Kind;

bool isUnused(const ir::Function &function, size_t parameter) {
  bool isUsed = false;
  forEachInstruction(function, [&](const ir::Instruction &instruction) {
    isUsed |= llvm::is_contained(instruction.operands, ir::Operand::reg(parameter));
  });
  return function.hasBody() && !isUsed;
}

} // namespace

Interface::Interface(const Program &program) : program(program) {
  for (const auto &[id, function] : llvm::enumerate(program.module.functions)) {
    hasMain |= function.name == "main";
    if (isUserCode(function) && (program.info(id).summary & AsksForStream))
      filesWithCurrentStream.insert(function.location.file);
    if (!function.isSystem)
      declared.insert(function.name);
    if (function.hasThis && function.hasBody())
      defined.insert(function.name);
    if (!function.hasThis && function.parameters.size() == 1 &&
        isStreamOrWrapper(function.returnType) &&
        record(function.parameters[0].type).kind == TypeKind::Record &&
        !isStreamOrWrapper(function.parameters[0].type) &&
        program.pointee(function.parameters[0].type).isConst)
      withAccessor.insert(record(function.parameters[0].type).name);
  }
  for (auto [id, type] : llvm::enumerate(program.module.types))
    if (type.kind == TypeKind::Record)
      for (const ir::FieldId field : streamFields(id))
        if (llvm::is_contained(type.fields, field) && !program.module.fields[field].isPublic &&
            !takesStream(id))
          privateStreams.insert(field);
}

bool Interface::isExported(ir::FunctionId id) const {
  const ir::Function &function = program.function(id);
  const FunctionInfo &info = program.info(id);
  if (!isUserCode(function) || info.model || function.name == "main" ||
      function.kind == ir::Function::Kind::Initializer)
    return false;
  if (function.kind == ir::Function::Kind::Lambda)
    return !info.hasCaller;
  return function.isVirtual || info.isAddressTaken ||
         (function.isExternal && !(function.isPrivate && info.hasCaller));
}

bool Interface::isStreamOrWrapper(ir::TypeId id) const {
  const ir::Type &type = program.type(id);
  return program.isStreamWrapper(id) || program.isStream(id) ||
         (type.isReference && program.pointee(id).isConst && program.isStream(type.element));
}

const ir::Type &Interface::record(ir::TypeId id) const {
  return program.type(id).kind == TypeKind::Pointer ? program.pointee(id) : program.type(id);
}

bool Interface::anyBase(ir::TypeId id, llvm::function_ref<bool(const ir::Type &)> predicate) const {
  const ir::Type &type = record(id);
  return predicate(type) || llvm::any_of(type.fields, [&](ir::FieldId each) {
           const ir::Field &field = program.module.fields[each];
           return field.isBase && anyBase(field.type, predicate);
         });
}

llvm::SmallVector<ir::FieldId, 2> Interface::streamFields(ir::TypeId id) const {
  llvm::SmallVector<ir::FieldId, 2> found;
  anyBase(id, [&](const ir::Type &type) {
    for (const ir::FieldId field : type.fields) {
      ir::TypeId held = program.module.fields[field].type;
      while (program.type(held).kind == TypeKind::Array)
        held = program.type(held).element;
      if (!program.module.fields[field].isBase && isStreamOrWrapper(held))
        found.push_back(field);
    }
    return false;
  });
  return found;
}

bool Interface::takesStream(ir::TypeId id) const {
  return anyBase(id, [&](const ir::Type &type) {
    return llvm::any_of(type.methods, [&](const ir::Method &method) {
      return llvm::any_of(method.takes,
                          [&](ir::TypeId taken) { return isStreamOrWrapper(taken); }) &&
             (method.name == unqualified(type.name) ||
              program.isNamed(method.name, "stream-setter"));
    });
  });
}

bool Interface::exposesStream(ir::TypeId id, bool orEvent) const {
  const auto isSought = [&](ir::TypeId given) {
    return isStreamOrWrapper(given) || (orEvent && program.isHandle(given));
  };
  return anyBase(id, [&](const ir::Type &type) {
    return withAccessor.contains(type.name) ||
           llvm::any_of(type.methods,
                        [&](const ir::Method &method) {
                          return method.isPublic && isSought(method.gives);
                        }) ||
           llvm::any_of(type.fields, [&](ir::FieldId field) {
             return program.module.fields[field].isPublic &&
                    isSought(program.module.fields[field].type);
           });
  });
}

bool Interface::promisesToBlock(ir::FunctionId id) const {
  const ir::Function &function = program.function(id);
  llvm::StringRef stem = function.name;
  const bool isSnakeCase = stem.consume_back("_sync") || stem.consume_back("_blocking");
  if (!isSnakeCase && !stem.consume_back("Sync") && !stem.consume_back("Blocking"))
    return false;
  const std::string other = stem.str() + (isSnakeCase ? "_async" : "Async");
  return declared.contains(stem) || declared.contains(other);
}

const ir::Argument *Interface::streamArgument(const ir::CallSite &site, ir::Opcode opcode) const {
  constexpr size_t StreamOfLaunch = 2;
  if (opcode == ir::Opcode::Launch)
    return &site.arguments[StreamOfLaunch];
  const auto found = llvm::find_if(
      site.arguments, [&](const ir::Argument &given) { return isStreamOrWrapper(given.type); });
  return found == site.arguments.end() ? nullptr : &*found;
}

bool Interface::hasUnseenMethods(ir::TypeId id) const {
  const ir::Type &type = record(id);
  const llvm::StringRef className = unqualified(type.name);
  return llvm::any_of(type.methods, [&](const ir::Method &method) {
    const llvm::StringRef name = method.name;
    return method.isPublic && !defined.contains(type.name + "::" + method.name) &&
           name.ltrim('~') != className && !name.starts_with("operator") &&
           (program.isNamedLikeWait(name) || !program.isNamed(name, "getter"));
  });
}

bool Interface::isHolder(ir::TypeId id) const {
  if (anyBase(id, [&](const ir::Type &type) {
        return program.models.hasRole(type.name, models::TypeRole::StreamHolder);
      }))
    return true;
  return exposesStream(id);
}

/// As an operator gets `Stream()` from its framework's base class.
bool Interface::inheritsStream(ir::TypeId id) const {
  const ir::Type &own = record(id);
  return streamFields(id).empty() && anyBase(id, [&](const ir::Type &type) {
           return &type != &own && llvm::any_of(type.methods, [&](const ir::Method &method) {
             return isStreamOrWrapper(method.gives);
           });
         });
}

ir::TypeId Interface::throughSmartPointer(ir::TypeId id) const {
  const ir::Type &type = record(id);
  const bool isSmart = type.name == "std::shared_ptr" || type.name == "std::unique_ptr";
  return isSmart && !type.typeArguments.empty() ? type.typeArguments.front() : id;
}

/// Only a context that is pointed to is shared with others. One that is held by value, or by a
/// `unique_ptr`, is the object's own.
ir::TypeId Interface::holderInFields(ir::TypeId id, bool isThis) const {
  ir::TypeId found = ir::None;
  anyBase(id, [&](const ir::Type &type) {
    for (const ir::FieldId each : type.fields) {
      const ir::Field &field = program.module.fields[each];
      const ir::Type &held = program.type(field.type);
      if ((isThis || field.isPublic) &&
          (held.kind == TypeKind::Pointer || held.name == "std::shared_ptr") &&
          !isStreamOrWrapper(field.type) && isHolder(throughSmartPointer(field.type)))
        found = throughSmartPointer(field.type);
    }
    return found != ir::None;
  });
  return found;
}

ir::TypeId Interface::holderIn(const ir::Function &function, size_t parameter) const {
  const ir::TypeId type = function.parameters[parameter].type;
  const bool isGivenStream = llvm::any_of(
      function.parameters, [&](const ir::Parameter &each) { return isStreamOrWrapper(each.type); });
  if (!function.hasThis || parameter > 0) {
    const ir::TypeId given = throughSmartPointer(type);
    return isHolder(given) ? given : isGivenStream ? ir::None : holderInFields(given, false);
  }
  if (function.kind == ir::Function::Kind::Constructor || isGivenStream)
    return ir::None;
  // With several streams, some are the object's own.
  if (const size_t count = streamFields(type).size())
    return count == 1 && takesStream(type) ? type : ir::None;
  if (function.kind != ir::Function::Kind::Plain)
    return ir::None;
  return inheritsStream(type) ? type : holderInFields(type, true);
}

StreamSource Interface::sourceOf(const ir::Function &function, size_t parameter) const {
  const ir::TypeId type = function.parameters[parameter].type;
  if (!function.hasThis || parameter > 0) {
    // A `cudaStream_t &` that is used may be a result.
    if (isStreamOrWrapper(type) ||
        (program.type(type).isReference && program.isStream(program.type(type).element) &&
         isUnused(function, parameter)))
      return StreamSource::Stream;
    if (program.isTensor(type))
      return StreamSource::Tensor;
  }
  return holderIn(function, parameter) == ir::None ? StreamSource::None : StreamSource::Holder;
}

/// A launch that names no stream is the odd one out in a file that otherwise asks for the current.
bool Interface::usesCurrentStream(ir::FunctionId id) const {
  const ir::Function &function = program.function(id);
  bool uses = program.info(id).summary & AsksForStream;
  if (!uses && !hasMain && filesWithCurrentStream.contains(function.location.file) &&
      !program.info(id).hasCaller)
    forEachInstruction(function, [&](const ir::Instruction &call) {
      uses |= call.opcode == ir::Opcode::Launch &&
              streamArgument(function.callSites[call.index], call.opcode)->isDefault;
    });
  return uses;
}

bool Interface::hasStream(ir::FunctionId id) const {
  const ir::Function &function = program.function(id);
  return usesCurrentStream(id) ||
         llvm::any_of(llvm::seq(function.parameters.size()), [&](size_t index) {
           return sourceOf(function, index) != StreamSource::None;
         });
}

bool Interface::ignoresItsStream(const ir::Function &function) const {
  const auto streams =
      llvm::to_vector(llvm::make_filter_range(llvm::seq(function.parameters.size()), [&](size_t i) {
        return sourceOf(function, i) == StreamSource::Stream;
      }));
  return streams.size() == 1 && !function.parameters[streams.front()].name.empty() &&
         isUnused(function, streams.front());
}

} // namespace streamtidy::engine
