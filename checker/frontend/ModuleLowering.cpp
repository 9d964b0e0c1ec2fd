// Lowers a translation unit: finds the functions to start from, and owns the module's tables.

#include "frontend/ModuleLowering.h"

#include "frontend/BodyPolicy.h"
#include "frontend/Frontend.h"
#include "frontend/FunctionLowering.h"
#include "frontend/Outline.h"
#include "frontend/library/StandardLibrary.h"
#include "ir/Simplify.h"

using namespace clang;

namespace streamtidy::frontend {
namespace {

template <typename Attribute> bool isWritten(const Decl &declaration) {
  const auto *attribute = declaration.getAttr<Attribute>();
  return attribute && !attribute->isImplicit();
}

ir::Function::Side sideOf(const FunctionDecl &function) {
  using Side = ir::Function::Side;
  if (function.hasAttr<CUDAGlobalAttr>())
    return Side::Kernel;
  if (function.hasAttr<CUDADeviceAttr>() && !function.hasAttr<CUDAHostAttr>())
    return Side::Device;
  if (isWritten<CUDADeviceAttr>(function))
    return Side::HostDevice;
  // A lambda runs where the function around it does.
  const auto *outer = dyn_cast_or_null<FunctionDecl>(function.getParentFunctionOrMethod());
  const Side around = outer ? sideOf(*outer) : Side::Host;
  return around == Side::Kernel ? Side::Device : around;
}

bool isKernelInstance(const FunctionDecl &function) {
  if (!function.hasAttr<CUDAGlobalAttr>() ||
      function.getTemplateSpecializationKind() != TSK_ImplicitInstantiation)
    return false;
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  return pattern && pattern->isDefined();
}

ir::Function::Kind kindOf(const FunctionDecl &function) {
  using Kind = ir::Function::Kind;
  if (isa<CXXConstructorDecl>(function))
    return Kind::Constructor;
  if (isa<CXXDestructorDecl>(function))
    return Kind::Destructor;
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  const bool isLambda =
      method && method->getParent()->isLambda() && method->getOverloadedOperator() == OO_Call;
  return isLambda ? Kind::Lambda : Kind::Plain;
}

/// In CUDA mode Clang drops the `managed` attribute, so only the source shows it.
bool isWrittenManaged(const VarDecl &variable) {
  const ASTContext &context = variable.getASTContext();
  if (!context.getLangOpts().CUDA || isInSystemHeader(variable))
    return false;
  const SourceManager &sources = context.getSourceManager();
  const auto [file, offset] = sources.getDecomposedExpansionLoc(variable.getLocation());
  const StringRef before = sources.getBufferData(file).take_front(offset);
  SmallVector<StringRef> lines;
  before.substr(before.find_last_of(";{}") + 1).split(lines, '\n');
  return llvm::any_of(lines, [](StringRef line) {
    const StringRef code = line.split("//").first.ltrim();
    return code.contains("__managed__") && !code.starts_with("#") && !code.starts_with("*") &&
           !code.starts_with("/*");
  });
}

ir::Global::Space spaceOf(const VarDecl &variable) {
  using Space = ir::Global::Space;
  if (variable.hasAttr<HIPManagedAttr>() || isWrittenManaged(variable))
    return Space::Managed;
  if (variable.hasAttr<CUDASharedAttr>())
    return Space::Shared;
  const bool isOnDevice =
      isWritten<CUDADeviceAttr>(variable) || isWritten<CUDAConstantAttr>(variable);
  return isOnDevice ? Space::Device : Space::Host;
}

/// The definition, else a system header's declaration, else the latest one.
const FunctionDecl &bestDeclaration(const FunctionDecl &function) {
  if (const FunctionDecl *definition = function.getDefinition())
    return *definition;
  for (const FunctionDecl *each : function.redecls())
    if (!each->isImplicit() && isInSystemHeader(*each))
      return *each;
  return *function.getMostRecentDecl();
}

std::optional<int64_t> defaultValue(const FunctionDecl &function, unsigned index) {
  for (const FunctionDecl *each : function.redecls()) {
    const ParmVarDecl *parameter =
        index < each->getNumParams() ? each->getParamDecl(index) : nullptr;
    if (!parameter || !parameter->hasDefaultArg() || parameter->hasUnparsedDefaultArg())
      continue;
    const Expr *value = parameter->hasUninstantiatedDefaultArg()
                            ? parameter->getUninstantiatedDefaultArg()
                            : parameter->getDefaultArg();
    if (value)
      return constantValue(*value, function.getASTContext());
  }
  return std::nullopt;
}

void listLambdas(const Stmt *code, SmallVectorImpl<const LambdaExpr *> &found) {
  for (SmallVector<const Stmt *> open{code}; !open.empty();) {
    const Stmt *next = open.pop_back_val();
    if (const auto *lambda = dyn_cast_or_null<LambdaExpr>(next))
      found.push_back(lambda);
    else if (next)
      llvm::append_range(open, next->children());
  }
}

using Subobjects = std::vector<std::pair<const CXXRecordDecl *, uint64_t>>;

void listPolymorphic(const CXXRecordDecl *record, uint64_t offset, const TypeTable &types,
                     Subobjects &found) {
  if (!laidOut(record) || !record->isPolymorphic())
    return;
  found.emplace_back(record, offset);
  for (const CXXBaseSpecifier &base : record->bases())
    listPolymorphic(base.getType()->getAsCXXRecordDecl(), offset + types.baseOffset(*record, base),
                    types, found);
}

} // namespace

int64_t toInt64(const llvm::APSInt &number) { return number.extOrTrunc(64).getZExtValue(); }

std::optional<int64_t> constantValue(const Expr &expression, const ASTContext &context) {
  const QualType type = expression.getType();
  if (expression.isValueDependent() || expression.containsErrors() || type.isNull() ||
      !(type->isIntegralOrEnumerationType() || type->isPointerType() || type->isNullPtrType()))
    return std::nullopt;
  Expr::EvalResult result;
  if (!expression.EvaluateAsRValue(result, context) || result.HasSideEffects)
    return std::nullopt;
  if (result.Val.isInt())
    return toInt64(result.Val.getInt());
  if (result.Val.isLValue() && !result.Val.getLValueBase())
    return result.Val.getLValueOffset().getQuantity();
  return std::nullopt;
}

bool needsGuard(const VarDecl &variable) {
  const Expr *value = variable.getInit();
  if (!variable.isStaticLocal() || !value || variable.hasAttr<CUDASharedAttr>())
    return false;
  return value->isValueDependent() ||
         !value->isConstantInitializer(variable.getASTContext(),
                                       variable.getType()->isReferenceType());
}

ModuleLowering::ModuleLowering(ASTContext &context, CompilerInstance *compiler)
    : context(context), sources(context, module.files), types(context, module), compiler(compiler),
      mangler(ItaniumMangleContext::create(context, ignoredDiagnostics.engine)) {
  ignoredDiagnostics.engine.setSuppressAllDiagnostics(true);
}

ir::Module ModuleLowering::run() {
  module.mainFile = sources.file(context.getSourceManager().getMainFileID());
  for (const Decl *declaration : projectDeclarations(context, compiler))
    findRoots(*declaration);
  lowerQueued();
  // Last and sorted, so that the numbering depends neither on which system bodies were parsed nor
  // on when Clang made each instance.
  std::multimap<std::string, const FunctionDecl *> bySymbol;
  for (const FunctionDecl *instantiation : instantiations)
    if (!declared.contains(instantiation->getCanonicalDecl()))
      bySymbol.emplace(symbol(*instantiation), instantiation);
  for (const auto &[name, instantiation] : bySymbol)
    function(*instantiation);
  lowerQueued();
  lowerKernelInstances();
  types.finish();
  return std::move(module);
}

void ModuleLowering::findRoots(const Decl &declaration) {
  if (isInSystemHeader(declaration))
    return;
  if (const auto *plain = dyn_cast<FunctionDecl>(&declaration)) {
    addRoot(*plain);
  } else if (const auto *variable = dyn_cast<VarDecl>(&declaration)) {
    SmallVector<const LambdaExpr *> lambdas;
    listLambdas(variable->getInit(), lambdas);
    if (!lambdas.empty() && !variable->isTemplated())
      global(*variable);
  } else if (const auto *field = dyn_cast<FieldDecl>(&declaration)) {
    SmallVector<const LambdaExpr *> lambdas;
    listLambdas(field->getInClassInitializer(), lambdas);
    for (const LambdaExpr *lambda : lambdas)
      addLambda(*lambda);
  } else if (const auto *befriended = dyn_cast<FriendDecl>(&declaration)) {
    if (isa_and_nonnull<FunctionDecl, FunctionTemplateDecl>(befriended->getFriendDecl()))
      findRoots(*befriended->getFriendDecl());
  } else if (const auto *generic = dyn_cast<FunctionTemplateDecl>(&declaration)) {
    if (generic->isThisDeclarationADefinition() || generic->isCanonicalDecl())
      for (const FunctionDecl *instance : generic->specializations())
        addRoot(*instance);
  } else if (const auto *generic = dyn_cast<ClassTemplateDecl>(&declaration)) {
    if (generic->isCanonicalDecl())
      for (const ClassTemplateSpecializationDecl *instance : generic->specializations())
        findRoots(*instance);
  } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, RecordDecl>(declaration)) {
    const auto *record = dyn_cast<CXXRecordDecl>(&declaration);
    if (record && (record->isDependentType() || record->isLambda()))
      return;
    for (const Decl *member : cast<DeclContext>(declaration).decls())
      findRoots(*member);
  }
}

void ModuleLowering::addRoot(const FunctionDecl &declaration) {
  const ir::Function::Side side = sideOf(declaration);
  if (!declaration.doesThisDeclarationHaveABody() || declaration.isDependentContext() ||
      declaration.isDefaulted() || declaration.isImplicit() || declaration.isConsteval() ||
      side == ir::Function::Side::Device || side == ir::Function::Side::Kernel)
    return;
  // A framework that instantiates a class, as for a typed test, calls it through its base.
  const auto *method = dyn_cast<CXXMethodDecl>(&declaration);
  if (declaration.getTemplateSpecializationKind() != TSK_ImplicitInstantiation)
    function(declaration);
  else if ((method && method->isVirtual()) ||
           !context.getSourceManager().isInSystemHeader(declaration.getPointOfInstantiation()))
    instantiations.push_back(&declaration);
}

void ModuleLowering::addLambda(const LambdaExpr &lambda) {
  if (!lambda.isGenericLambda())
    function(*lambda.getCallOperator());
  else if (sideOf(*lambda.getCallOperator()) == ir::Function::Side::Host)
    for (const FunctionDecl *instance : lambda.getDependentCallOperator()->specializations())
      if (instance->doesThisDeclarationHaveABody())
        function(*instance);
}

/// A call only starts a coroutine, which may stop at once. So callers get no body, and the body is
/// a function of its own that nothing calls.
void ModuleLowering::addCoroutine(const FunctionDecl &definition) {
  ir::Function body = describe(definition);
  body.symbol += ".coroutine";
  body.returnType = types.type(context.VoidTy);
  body.overrides.clear();
  addFunction(std::move(body), [&definition](FunctionLowering &lowering) {
    return lowering.lowerDefinition(definition);
  });
}

void ModuleLowering::lowerQueued() {
  while (!queue.empty()) {
    const auto [id, writeBody] = std::move(queue.front());
    queue.pop_front();
    ir::Function lowered = module.functions[id]; // A copy, as lowering adds to the table.
    FunctionLowering lowering(*this, lowered);
    if (!writeBody(lowering) || !lowering.finish())
      continue;
    ir::simplify(lowered, module.types);
    for (const ir::Block &block : lowered.blocks)
      instructionCount += block.instructions.size();
    module.functions[id] = std::move(lowered);
  }
}

/// A file that dispatches over types and tile sizes makes dozens of instances of one kernel, which
/// all touch the same arguments. Past a budget, the first few stand for the others.
void ModuleLowering::lowerKernelInstances() {
  constexpr size_t InstructionBudget = 10'000;
  constexpr unsigned AlwaysLowered = 2;
  const size_t limit = instructionCount + InstructionBudget;
  llvm::DenseMap<const FunctionDecl *, unsigned> instanceCounts;
  for (; !kernelInstances.empty(); kernelInstances.pop_front()) {
    const auto [id, kernel] = kernelInstances.front();
    if (++instanceCounts[kernel->getTemplateInstantiationPattern()] > AlwaysLowered &&
        instructionCount > limit) {
      module.functions[id].isOmitted = true;
      continue;
    }
    instantiateDeviceCode(*kernel, compiler);
    queue.emplace_back(id, [kernel](FunctionLowering &lowering) {
      return lowering.lowerDefinition(bestDeclaration(*kernel));
    });
    lowerQueued();
  }
}

std::string ModuleLowering::symbol(const NamedDecl &declaration) {
  const auto *value = cast<ValueDecl>(&declaration);
  const auto *owner = dyn_cast<Decl>(declaration.getDeclContext());
  if (declaration.isInvalidDecl() || owner->isInvalidDecl() || value->getType()->containsErrors() ||
      declaration.isTemplated() || !mangler->shouldMangleCXXName(&declaration)) {
    const auto *variable = dyn_cast<VarDecl>(&declaration);
    return variable && variable->isStaticLocal() ? qualifiedName(declaration)
                                                 : declaration.getNameAsString();
  }
  GlobalDecl entity;
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&declaration))
    entity = GlobalDecl(constructor, Ctor_Complete);
  else if (const auto *destructor = dyn_cast<CXXDestructorDecl>(&declaration))
    entity = GlobalDecl(destructor, Dtor_Complete);
  else if (declaration.hasAttr<CUDAGlobalAttr>())
    entity = GlobalDecl(cast<FunctionDecl>(&declaration), KernelReferenceKind::Kernel);
  else
    entity = GlobalDecl(&declaration);
  std::string name;
  llvm::raw_string_ostream out(name);
  mangler->mangleCXXName(entity, out);
  return name;
}

void ModuleLowering::describeParameters(const FunctionDecl &declaration, ir::Function &function) {
  const auto *method = dyn_cast<CXXMethodDecl>(&declaration);
  function.hasThis = method && method->isImplicitObjectMemberFunction();
  if (function.hasThis)
    function.parameters.push_back({"this", types.type(method->getThisType()), function.location});
  for (auto [index, parameter] : llvm::enumerate(declaration.parameters()))
    function.parameters.push_back({parameter->getNameAsString(), types.type(parameter->getType()),
                                   sources.location(parameter->getLocation()),
                                   defaultValue(declaration, index)});
}

ir::Function ModuleLowering::describe(const FunctionDecl &declaration) {
  ir::Function result{.name = qualifiedName(declaration),
                      .symbol = symbol(declaration),
                      .kind = kindOf(declaration),
                      .side = sideOf(declaration),
                      .location = sources.location(declaration.getLocation())};
  const unsigned builtin = declaration.getBuiltinID();
  constexpr StringRef BuiltinPrefix = "__builtin_";
  if (builtin && context.BuiltinInfo.isLibFunction(builtin) &&
      result.name.starts_with(BuiltinPrefix))
    result.name.erase(0, BuiltinPrefix.size());
  result.isExternal = !declaration.isInvalidDecl() && declaration.isExternallyVisible();
  result.isInline = declaration.isInlined() ||
                    declaration.getTemplateSpecializationKind() == TSK_ImplicitInstantiation;
  result.isPrivate = declaration.getAccess() == AS_private;
  result.isNoReturn = declaration.getMostRecentDecl()->isNoReturn();
  result.isNoexcept = isNoexcept(declaration);
  result.isVariadic = declaration.isVariadic();
  result.isSystem = isInSystemHeader(declaration) || (builtin && !declaration.hasBody());
  result.isImplicit = declaration.isDefaulted() || (declaration.isImplicit() && !builtin &&
                                                    result.kind != ir::Function::Kind::Lambda);
  result.returnType = types.type(declaration.getReturnType());
  describeParameters(declaration, result);
  if (const Stmt *body = declaration.getBody(); body && !result.isSystem && !result.isImplicit)
    result.bodyRange = sources.range(body->getSourceRange());
  if (result.bodyRange.isValid() && result.side <= ir::Function::Side::HostDevice)
    result.outline = outlineOf(declaration, result.bodyRange);
  if (const auto *method = dyn_cast<CXXMethodDecl>(&declaration)) {
    result.isVirtual = method->isVirtual();
    for (const CXXMethodDecl *overridden : method->overridden_methods())
      result.overrides.push_back(function(*overridden).value);
  }
  return result;
}

ir::Operand ModuleLowering::addFunction(ir::Function header, BodyWriter writeBody) {
  const ir::FunctionId id = module.functions.size();
  module.functions.push_back(std::move(header));
  if (writeBody)
    queue.emplace_back(id, std::move(writeBody));
  return {ir::Operand::Kind::Function, id};
}

ir::Operand ModuleLowering::function(const FunctionDecl &declaration) {
  if (const auto known = declared.find(declaration.getCanonicalDecl()); known != declared.end())
    return known->second;
  if (isKernelInstance(declaration) && lowersBody(declaration)) {
    const ir::Operand added = addFunction(describe(declaration), nullptr);
    kernelInstances.emplace_back(added.value, &declaration);
    return declared[declaration.getCanonicalDecl()] = added;
  }
  if (lowersBody(declaration))
    instantiateDeviceCode(declaration, compiler);
  const FunctionDecl &best = bestDeclaration(declaration);
  BodyWriter writeBody = isInSystemHeader(best) ? standardBody(best) : nullptr;
  if (!writeBody && lowersBody(best)) {
    if (isa_and_nonnull<CoroutineBodyStmt>(best.getBody()))
      addCoroutine(best);
    else
      writeBody = [&best](FunctionLowering &lowering) { return lowering.lowerDefinition(best); };
  }
  const ir::Operand added = addFunction(describe(best), std::move(writeBody));
  return declared[declaration.getCanonicalDecl()] = added;
}

ir::FunctionId ModuleLowering::addInitializer(const VarDecl &variable, ir::Operand address) {
  const auto *construction = dyn_cast_or_null<CXXConstructExpr>(variable.getInit());
  if (!variable.getInit() || needsGuard(variable) ||
      (construction && construction->getNumArgs() == 0 &&
       construction->getConstructor()->isTrivial()))
    return ir::None;
  const ir::Global &target = module.globals[address.value];
  ir::Function header{.name = target.name + "::(initializer)",
                      .symbol = target.symbol + ".init",
                      .kind = ir::Function::Kind::Initializer,
                      .location = target.location,
                      .isSystem = isInSystemHeader(variable),
                      .isImplicit = true,
                      .returnType = types.type(context.VoidTy)};
  auto writeBody = [&variable, address](FunctionLowering &lowering) {
    lowering.initializeVariable(variable, address);
    return true;
  };
  return addFunction(std::move(header), writeBody).value;
}

ir::Operand ModuleLowering::global(const VarDecl &variable) {
  const ir::Operand address{ir::Operand::Kind::Global, int64_t(module.globals.size())};
  if (const auto [known, isNew] = declared.try_emplace(variable.getCanonicalDecl(), address);
      !isNew)
    return known->second;
  const VarDecl *definition = nullptr;
  if (!variable.getAnyInitializer(definition))
    definition = variable.getDefinition();
  for (const VarDecl *each : variable.redecls())
    if (!definition && each->isThisDeclarationADefinition() == VarDecl::TentativeDefinition)
      definition = each;
  const VarDecl &best = definition ? *definition : variable;
  const bool isConst = best.getType().isConstant(context);
  const bool isDefined =
      definition && !best.isInvalidDecl() && (isConst || !isInSystemHeader(best));
  module.globals.push_back(
      {.name = best.isStaticLocal() ? best.getNameAsString() : qualifiedName(best),
       .symbol = symbol(best),
       .type = types.type(best.getType()),
       .location = sources.location(best.getLocation()),
       .space = spaceOf(best),
       .isDefined = isDefined,
       .isExternal = !best.isInvalidDecl() && best.isExternallyVisible(),
       .isConst = isConst,
       .isFunctionLocal = best.isStaticLocal(),
       .isThreadLocal = best.getTLSKind() != VarDecl::TLS_None});
  if (isDefined)
    module.globals.back().initializer = addInitializer(best, address);
  return address;
}

ir::Operand ModuleLowering::guard(const VarDecl &variable) {
  const ir::Global guarded = module.globals[global(variable).value];
  module.globals.push_back({.name = guarded.name + ".guard",
                            .symbol = guarded.symbol + ".guard",
                            .type = types.type(context.BoolTy),
                            .location = guarded.location,
                            .isDefined = true,
                            .isFunctionLocal = true,
                            .isThreadLocal = guarded.isThreadLocal});
  return {ir::Operand::Kind::Global, int64_t(module.globals.size() - 1)};
}

ir::Operand ModuleLowering::string(StringRef text) {
  const auto [entry, isNew] = strings.try_emplace(
      text, ir::Operand{ir::Operand::Kind::String, int64_t(module.strings.size())});
  if (isNew)
    module.strings.push_back(text.str());
  return entry->second;
}

std::vector<std::pair<uint64_t, ir::Operand>> ModuleLowering::vtables(const CXXRecordDecl &record) {
  if (const auto known = classTables.find(&record); known != classTables.end())
    return known->second;
  Subobjects subobjects;
  listPolymorphic(&record, 0, types, subobjects);
  std::map<uint64_t, ir::VTable> tables;
  for (const auto &[subobject, offset] : subobjects) {
    for (const CXXMethodDecl *method : subobject->methods()) {
      const CXXMethodDecl *target =
          method->isVirtual() ? method->getCorrespondingMethodInClass(&record) : nullptr;
      const auto owner = llvm::find_if(subobjects, [&](const auto &candidate) {
        return target && candidate.first == target->getParent();
      });
      if (owner != subobjects.end())
        tables[offset].entries.push_back({ir::FunctionId(function(*method).value),
                                          ir::FunctionId(function(*target).value),
                                          int64_t(owner->second - offset)});
    }
  }
  std::vector<std::pair<uint64_t, ir::Operand>> result;
  for (auto &[offset, table] : tables) {
    result.emplace_back(offset,
                        ir::Operand{ir::Operand::Kind::VTable, int64_t(module.vtables.size())});
    module.vtables.push_back(std::move(table));
  }
  return classTables[&record] = result;
}

ir::Module lower(ASTContext &context, bool perThreadDefaultStream, CompilerInstance *compiler) {
  ir::Module module = ModuleLowering(context, compiler).run();
  module.perThreadDefaultStream = perThreadDefaultStream;
  return module;
}

} // namespace streamtidy::frontend
