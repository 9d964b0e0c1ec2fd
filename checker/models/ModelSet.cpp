// Loads model files and picks the model for a function: by name, then header, then parameters.

#include "models/ModelSet.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace streamtidy::models {
namespace {

struct EmbeddedFile {
  const char *name;
  const char *text;
};

constexpr EmbeddedFile BuiltinFiles[] = {
#include "BuiltinModels.inc"
};

/// The type's name with its template arguments, as in `box<pair<int, float>>`.
std::string spell(const ir::Module &module, ir::TypeId id, unsigned depth = 0) {
  constexpr unsigned DeepestArgument = 3;
  if (id == ir::None || depth > DeepestArgument)
    return "";
  const ir::Type &type = module.types[id];
  if (type.typeArguments.empty())
    return type.name;
  const auto arguments = llvm::map_range(
      type.typeArguments, [&](ir::TypeId argument) { return spell(module, argument, depth + 1); });
  return type.name + "<" + llvm::join(llvm::to_vector(arguments), ", ") + ">";
}

/// A type answers to its name and its typedefs, through references; a pointer also to `pointer`
/// and to the name of what it points to.
bool typeMatches(const ir::Module &module, ir::TypeId id, llvm::StringRef pattern) {
  if (pattern == "*" || id == ir::None)
    return pattern == "*";
  const ir::Type &type = module.types[id];
  if (pattern.contains('<'))
    return matchesPattern(pattern,
                          spell(module, type.kind == ir::Type::Kind::Pointer ? type.element : id));
  const auto matches = [&](llvm::StringRef name) { return matchesPattern(pattern, name); };
  if ((!type.name.empty() && matches(type.name)) || llvm::any_of(type.aliases, matches))
    return true;
  if (type.kind == ir::Type::Kind::Integer)
    return pattern == "integer";
  if (type.kind != ir::Type::Kind::Pointer)
    return false;
  if (type.isReference)
    return typeMatches(module, type.element, pattern);
  return pattern == "pointer" ||
         (type.element != ir::None && module.types[type.element].name == pattern) ||
         (type.element != ir::None && module.types[type.element].kind == ir::Type::Kind::Record &&
          matches(module.types[type.element].name));
}

llvm::ArrayRef<ir::Parameter> declaredParameters(const ir::Function &function) {
  return llvm::ArrayRef(function.parameters).drop_front(function.hasThis ? 1 : 0);
}

bool parametersMatch(const FunctionModel &model, const ir::Module &module,
                     const ir::Function &function) {
  if (!model.parameters)
    return true;
  llvm::ArrayRef<std::string> patterns = *model.parameters;
  llvm::ArrayRef<ir::Parameter> parameters = declaredParameters(function);
  if (!patterns.empty() && patterns.back() == "...") {
    patterns = patterns.drop_back();
    parameters = parameters.take_front(patterns.size());
  }
  return llvm::equal(patterns, parameters,
                     [&](llvm::StringRef pattern, const ir::Parameter &given) {
                       return typeMatches(module, given.type, pattern);
                     });
}

bool classMatches(const FunctionModel &model, const ir::Module &module,
                  const ir::Function &function) {
  return model.classes.empty() ||
         (function.hasThis && llvm::any_of(model.classes, [&](llvm::StringRef pattern) {
            return typeMatches(module, function.parameters.front().type, pattern);
          }));
}

bool headerMatches(const FunctionModel &model, const ir::Module &module,
                   const ir::Function &function) {
  if (model.headers.empty())
    return true;
  if (!function.location.isValid())
    return false;
  const llvm::StringRef path = module.files[function.location.file].path;
  return llvm::any_of(model.headers, [&](const std::string &pattern) {
    return llvm::is_contained(pattern, '/')
               ? matchesPattern("*/" + pattern, path)
               : matchesPattern(pattern, llvm::sys::path::filename(path));
  });
}

bool resultMatches(const FunctionModel &model, const ir::Module &module,
                   const ir::Function &function) {
  return model.results.empty() || llvm::any_of(model.results, [&](llvm::StringRef pattern) {
           return typeMatches(module, function.returnType, pattern);
         });
}

/// A built-in pattern for a C library is not meant for other people's code that starts alike, such
/// as `cudnn_frontend::graph::Graph::build` or a project's own `nvtxMarkFrame() { ... }`.
bool isCFunctionPattern(llvm::StringRef pattern) {
  return !pattern.contains("::") && !pattern.starts_with("*");
}

/// What the expression names that the function lacks; empty if nothing.
std::string missingOperand(const Expression &expression, const ir::Function &function) {
  const llvm::ArrayRef<ir::Parameter> parameters = declaredParameters(function);
  if (expression.kind == Expression::Kind::This && !function.hasThis)
    return "'this'";
  if (expression.kind == Expression::Kind::Argument && !function.isVariadic &&
      static_cast<size_t>(expression.number) >= parameters.size())
    return "'arg" + std::to_string(expression.number) + "' (arguments count from 0)";
  if (expression.kind == Expression::Kind::Parameter &&
      (expression.name != "self" || !function.hasThis) &&
      llvm::none_of(parameters, [&](const ir::Parameter &p) { return p.name == expression.name; }))
    return "parameter '" + expression.name + "'";
  for (const Expression &operand : expression.operands)
    if (std::string missing = missingOperand(operand, function); !missing.empty())
      return missing;
  return "";
}

std::string missingOperand(const FunctionModel &model, const ir::Function &function) {
  for (const Effect &effect : model.effects)
    for (const Effect::Operand &operand : effect.operands)
      if (std::string missing = missingOperand(operand.expression, function); !missing.empty())
        return missing;
  return "";
}

/// The class that `this` or a parameter is or points to; null for any other expression.
const ir::Type *recordOf(const Expression &object, const ir::Module &module,
                         const ir::Function &function) {
  const llvm::ArrayRef<ir::Parameter> declared = declaredParameters(function);
  ir::TypeId type = ir::None;
  if (object.kind == Expression::Kind::This)
    type = function.parameters.front().type;
  for (const auto [index, parameter] : llvm::enumerate(declared))
    if ((object.kind == Expression::Kind::Argument &&
         static_cast<size_t>(object.number) == index) ||
        (object.kind == Expression::Kind::Parameter && object.name == parameter.name))
      type = parameter.type;
  while (type != ir::None && module.types[type].kind == ir::Type::Kind::Pointer)
    type = module.types[type].element;
  return type == ir::None || module.types[type].fields.empty() ? nullptr : &module.types[type];
}

bool hasMember(const ir::Module &module, const ir::Type &record, llvm::StringRef name) {
  return llvm::any_of(record.fields, [&](ir::FieldId id) {
    const ir::Field &field = module.fields[id];
    return field.isBase || field.name.empty() ? hasMember(module, module.types[field.type], name)
                                              : field.name == name;
  });
}

/// Like missingOperand, which must have found nothing, for the members of operands.
std::string missingMember(const Expression &expression, const ir::Module &module,
                          const ir::Function &function) {
  if (expression.kind == Expression::Kind::Member)
    if (const ir::Type *record = recordOf(expression.operands[0], module, function);
        record && !hasMember(module, *record, expression.name))
      return "member '" + expression.name + "' in '" + record->name + "'";
  for (const Expression &operand : expression.operands)
    if (std::string missing = missingMember(operand, module, function); !missing.empty())
      return missing;
  return "";
}

std::string missingMember(const FunctionModel &model, const ir::Module &module,
                          const ir::Function &function) {
  for (const Effect &effect : model.effects)
    for (const Effect::Operand &operand : effect.operands)
      if (std::string missing = missingMember(operand.expression, module, function);
          !missing.empty())
        return missing;
  return "";
}

bool onlyRemarks(const FunctionModel &model) {
  return !model.effects.empty() && std::ranges::all_of(model.effects, &Effect::isRemark);
}

} // namespace

llvm::StringRef withoutVariantSuffixes(llvm::StringRef name) {
  static constexpr llvm::StringLiteral Suffixes[] = {"_ptsz", "_ptds", "_spt", "_64",
                                                     "_v2",   "_v3",   "_v4"};
  for (llvm::StringRef suffix : Suffixes)
    name.consume_back(suffix);
  return name;
}

bool isPerThreadVariant(llvm::StringRef name) {
  return name.ends_with("_ptsz") || name.ends_with("_ptds") || name.ends_with("_spt");
}

llvm::Expected<ModelSet> ModelSet::load(llvm::ArrayRef<std::string> userFiles) {
  ModelSet set;
  std::vector<RoleWords> usersWords; // In the order of the files, after the built-in ones.
  for (const std::string &path : llvm::reverse(userFiles)) {
    auto text = llvm::MemoryBuffer::getFile(path);
    if (!text)
      return llvm::createStringError(path +
                                     ": cannot read the model file: " + text.getError().message());
    llvm::Expected<ModelFile> file = ModelFile::read(**text);
    if (!file)
      return file.takeError();
    usersWords.insert(usersWords.begin(), file->names.begin(), file->names.end());
    set.add(std::move(*file), set.layers.emplace_back());
  }
  set.layers.emplace_back().isBuiltin = true;
  for (const EmbeddedFile &embedded : BuiltinFiles) {
    llvm::Expected<ModelFile> file = ModelFile::read({embedded.text, embedded.name});
    if (!file)
      return file.takeError();
    for (const RoleWords &role : file->names)
      if (llvm::Error error = set.words.add(role, /*isBuiltin=*/true))
        return error;
    set.add(std::move(*file), set.layers.back());
  }
  for (const RoleWords &role : usersWords)
    if (llvm::Error error = set.words.add(role, /*isBuiltin=*/false))
      return error;
  return set;
}

void ModelSet::add(ModelFile file, Layer &layer) {
  for (FunctionModel &model : file.functions) {
    for (const std::string &name : model.names) {
      if (model.signature && llvm::is_contained(name, '*'))
        layer.byPythonPattern.emplace_back(name, layer.functions.size());
      else if (model.signature)
        layer.byPythonName.try_emplace(name, layer.functions.size());
      else if (llvm::is_contained(name, '*'))
        layer.byPattern.emplace_back(name, layer.functions.size());
      else
        layer.byName[name].push_back(layer.functions.size());
    }
    layer.functions.push_back(std::move(model));
  }
  llvm::append_range(renames, file.renames);
  llvm::append_range(types, file.types);
}

const FunctionModel *
ModelSet::search(llvm::StringRef name, bool hasOwnBody,
                 llvm::function_ref<bool(const FunctionModel &, const Layer &)> accept) const {
  llvm::SmallVector<std::string, 4> spellings{name.str()};
  const llvm::StringRef plain = withoutVariantSuffixes(name);
  if (plain != name)
    spellings.push_back(plain.str());
  for (const Rename &rename : renames)
    if (plain.starts_with(rename.from))
      spellings.push_back(rename.to + plain.drop_front(rename.from.size()).str());

  const bool isOtherCode = hasOwnBody || name.contains("::");
  for (const Layer &layer : layers) {
    for (const std::string &spelling : spellings)
      if (auto named = layer.byName.find(spelling); named != layer.byName.end())
        for (size_t index : named->second)
          if (accept(layer.functions[index], layer))
            return &layer.functions[index];
    for (const auto &[pattern, index] : layer.byPattern)
      for (const std::string &spelling : spellings)
        if (matchesPattern(pattern, spelling) &&
            !(layer.isBuiltin && isOtherCode && isCFunctionPattern(pattern)) &&
            accept(layer.functions[index], layer))
          return &layer.functions[index];
  }
  return nullptr;
}

ModelSet::Match ModelSet::find(const ir::Module &module, const ir::Function &function) const {
  Match match;
  const bool hasOwnBody = function.hasBody() && !function.isSystem;
  match.model =
      search(function.name, hasOwnBody, [&](const FunctionModel &model, const Layer &layer) {
        if (onlyRemarks(model) || (model.onlyIfUnseen && hasOwnBody) ||
            !headerMatches(model, module, function) || !classMatches(model, module, function) ||
            !resultMatches(model, module, function))
          return false;
        if (!parametersMatch(model, module, function)) {
          if (!layer.isBuiltin && llvm::is_contained(model.names, function.name))
            match.otherOverload = &model;
          return false;
        }
        match.isUsers = !layer.isBuiltin;
        std::string missing = missingOperand(model, function);
        // A built-in model serves every version of its library, so there the member is just
        // unknown.
        if (missing.empty() && !layer.isBuiltin)
          missing = missingMember(model, module, function);
        const bool namesIt = llvm::is_contained(model.names, function.name);
        if (!missing.empty() && !layer.isBuiltin && namesIt && !match.misfit) {
          match.misfit = &model;
          match.cause = "'" + function.name + "' has no " + missing;
        }
        return missing.empty();
      });
  return match;
}

const FunctionModel *ModelSet::findByName(llvm::StringRef name) const {
  return search(name, false, [](const FunctionModel &model, const Layer &) {
    return model.headers.empty() && !model.parameters && model.results.empty() &&
           !onlyRemarks(model);
  });
}

const FunctionModel *ModelSet::findRemarks(llvm::StringRef name) const {
  return search(name, false, [](const FunctionModel &model, const Layer &) {
    return std::ranges::any_of(model.effects, &Effect::isRemark);
  });
}

const FunctionModel *ModelSet::findForPython(llvm::StringRef name) const {
  // `torch.*` does not stand for `torch.<get>`.
  const auto isOperation = [](llvm::StringRef dotted) { return dotted.ends_with(">"); };
  for (const Layer &layer : layers) {
    if (const auto named = layer.byPythonName.find(name); named != layer.byPythonName.end())
      return &layer.functions[named->second];
    // A pattern that starts with a star says more than one that ends with it: `*.Stream`, `cupy.*`.
    for (const bool startsWithStar : {true, false})
      for (const auto &[pattern, index] : layer.byPythonPattern)
        if (pattern.starts_with('*') == startsWithStar && matchesPattern(pattern, name) &&
            isOperation(pattern) == isOperation(name) &&
            (startsWithStar || name.count('.') == llvm::StringRef(pattern).count('.')))
          return &layer.functions[index];
  }
  return nullptr;
}

bool ModelSet::hasRole(llvm::StringRef typeName, TypeRole role) const {
  return llvm::any_of(types, [&](const auto &entry) {
    return entry.first == role && matchesPattern(entry.second, typeName);
  });
}

} // namespace streamtidy::models
