// Control flow and assignments. Only a `raise` in view throws.

#include "frontend/python/FunctionLowering.h"

#include "frontend/python/Kernels.h"

#include "llvm/ADT/Sequence.h"

namespace streamtidy::frontend::python {

using namespace ir::dynamic;

namespace {

bool isSequence(const Node &node) {
  return llvm::is_contained(
      {"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"},
      node.kind);
}

bool isStarred(const Node &node) { return node.kind.starts_with("list_splat"); }

llvm::StringRef exceptionName(const Node &node) {
  if (node.is("call") || node.is("as_pattern"))
    return exceptionName(node.first());
  return node.is("attribute") ? node["attribute"].text : node.text;
}

} // namespace

void FunctionLowering::lowerBlock(const Node &block) {
  for (const Node &statement : block.children) {
    const bool isDefinition = statement.kind.ends_with("_definition");
    // What follows a broken statement at the top of a file may rely on it.
    if (statement.hasError && !isDefinition)
      return;
    lowerStatement(statement);
  }
}

void FunctionLowering::lowerStatement(const Node &node) {
  builder.location = scope.file.locate(node);
  if (node.is("expression_statement")) {
    if (node.first().is("string"))
      return;
    for (const Node &expression : node.children)
      lower(expression);
    emit(Operation::Collect, node, {});
  } else if (node.is("if_statement")) {
    lowerIf(node);
  } else if (node.is("for_statement") || node.is("while_statement")) {
    lowerLoop(node);
  } else if (node.is("with_statement")) {
    lowerWith(node.first().children, node["body"]);
  } else if (node.is("try_statement")) {
    lowerTry(node);
  } else if (node.is("match_statement")) {
    lowerMatch(node);
  } else if (node.is("raise_statement")) {
    lowerRaise(node);
  } else if (node.is("return_statement") || node.is("break_statement") ||
             node.is("continue_statement")) {
    lowerJump(node);
  } else if (node.is("delete_statement")) {
    lowerDelete(node.first());
    emit(Operation::Collect, node, {});
  } else if (node.is("assert_statement")) {
    const ir::BlockId holds = builder.newBlock(), fails = builder.newBlock();
    branchOn(node.first(), holds, fails, true);
    builder.moveTo(holds);
  } else if (node.is("decorated_definition")) {
    lowerStatement(node["definition"]);
  } else if (node.is("function_definition")) {
    if (scope.isFunction() && !isKernel(*scope.file.scopeOf.lookup(&node)))
      storeName(node["name"], lowerClosure(node));
  } else if (!node.is("class_definition") && !node.kind.contains("import") &&
             !llvm::is_contained({"pass_statement", "global_statement", "nonlocal_statement",
                                  "type_alias_statement"},
                                 node.kind)) {
    unknownConstruct(node);
  }
}

void FunctionLowering::lowerIf(const Node &node) {
  const ir::BlockId after = builder.newBlock();
  std::vector<const Node *> clauses{&node};
  for (const Node &clause : node.all("alternative"))
    clauses.push_back(&clause);
  for (const auto [index, clause] : llvm::enumerate(clauses)) {
    if (clause->is("else_clause")) {
      lowerBlock((*clause)["body"]);
      break;
    }
    const ir::BlockId then = builder.newBlock(), otherwise = builder.newBlock();
    const Node &condition = (*clause)["condition"];
    branchOn(condition, then, otherwise,
             condition.is("not_operator")
                 ? suitsZero((*clause)["consequence"])
                 : index + 1 < clauses.size() && suitsZero(*clauses[index + 1]));
    builder.moveTo(then);
    lowerBlock((*clause)["consequence"]);
    builder.jump(after);
    builder.moveTo(otherwise);
  }
  builder.enter(after);
}

void FunctionLowering::lowerLoop(const Node &node) {
  const ir::BlockId head = builder.newBlock(), body = builder.newBlock(), done = builder.newBlock(),
                    after = builder.newBlock();
  std::optional<int64_t> kept;
  if (node.is("for_statement")) {
    kept = newSlot();
    const Operand made = emit(Operation::Iterate, node["right"], argument(node["right"]));
    store(slot(*kept), made);
    builder.enter(head);
    const Operand iterator = load(slot(*kept));
    builder.branch(emit(Operation::Advance, node["right"], {iterator}), body, done);
    builder.moveTo(body);
    assign(node["left"], load(offsetFrom(iterator, ItemOffset)));
    emit(Operation::Collect, node, {});
  } else {
    builder.enter(head);
    branchOn(node["condition"], body, done);
    builder.moveTo(body);
  }
  regions.push_back({.breakTarget = after, .continueTarget = head});
  lowerBlock(node["body"]);
  regions.pop_back();
  builder.jump(head);
  builder.moveTo(done);
  lowerBlock(node["alternative"]["body"]);
  builder.enter(after);
  if (kept)
    store(slot(*kept), none());
}

void FunctionLowering::protect(const std::function<void()> &cleanUp,
                               llvm::function_ref<void()> body) {
  const ir::BlockId onThrow = builder.newBlock(), after = builder.newBlock();
  regions.push_back({cleanUp, onThrow});
  body();
  regions.pop_back();
  cleanUp();
  builder.jump(after);
  builder.moveTo(onThrow);
  cleanUp();
  builder.emit(ir::Opcode::Unwind).target = landing();
  builder.moveTo(after);
}

void FunctionLowering::runCleanUps(size_t depth) {
  const std::vector<Region> all = regions;
  while (regions.size() > depth) {
    const std::function<void()> cleanUp = regions.back().cleanUp;
    regions.pop_back();
    if (cleanUp)
      cleanUp();
  }
  regions = all;
}

void FunctionLowering::lowerWith(llvm::ArrayRef<Node> items, const Node &body) {
  if (items.empty())
    return lowerBlock(body);
  const Node &item = items.front()["value"];
  const Node &manager = item.is("as_pattern") ? item.first() : item;
  const llvm::StringRef name = manager.is("call") ? manager["function"].text : "";
  const int64_t saved = newSlot(ManagerBytes);
  const Operand entered = emit(Operation::Enter, manager, {argument(manager), slot(saved)}, name);
  if (item.is("as_pattern"))
    assign(item["alias"].first(), entered);
  protect([&, saved] { emit(Operation::Exit, manager, {slot(saved)}, name); },
          [&] { lowerWith(items.drop_front(), body); });
}

void FunctionLowering::lowerTry(const Node &node) {
  const auto guarded = [&] {
    const ir::BlockId onThrow = builder.newBlock(), after = builder.newBlock();
    regions.push_back({.landing = onThrow});
    lowerBlock(node["body"]);
    regions.pop_back();
    for (const Node &clause : node.children)
      if (clause.is("else_clause"))
        lowerBlock(clause["body"]);
    builder.jump(after);
    builder.moveTo(onThrow);
    lowerHandlers(node, after);
    builder.moveTo(after);
  };
  const Node &last = node.children.back();
  if (!last.is("finally_clause"))
    return guarded();
  // Each way out has a copy of the clause, so clauses within clauses would multiply.
  constexpr size_t MostInstructions = 200'000;
  protect(
      [&] {
        builder.instructionCount() < MostInstructions ? lowerBlock(last.first())
                                                      : void(builder.emit(ir::Opcode::Abort));
      },
      guarded);
}

void FunctionLowering::lowerHandlers(const Node &node, ir::BlockId after) {
  for (const Node &clause : node.children) {
    if (!clause.kind.starts_with("except"))
      continue;
    const ir::BlockId handler = builder.newBlock();
    const Node &caught = clause.first().is("as_pattern") ? clause.first().first() : clause.first();
    for (const Node &type :
         caught.is("tuple") ? llvm::ArrayRef(caught.children) : llvm::ArrayRef(caught)) {
      const llvm::StringRef name = exceptionName(type);
      const ir::BlockId next = builder.newBlock();
      const bool takesAll = type.is("block") || name == "Exception" || name == "BaseException";
      builder.branch(takesAll
                         ? Operand::constant(1)
                         : builder.compute(ir::Opcode::ExceptionMatches, {}, unit.namedType(name)),
                     handler, next);
      builder.moveTo(next);
    }
    const ir::BlockId unmatched = builder.currentBlock();
    builder.moveTo(handler);
    builder.compute(ir::Opcode::BeginCatch, {}, ObjectType);
    lowerBlock(clause.children.back());
    builder.jump(after);
    builder.moveTo(unmatched);
  }
  builder.emit(ir::Opcode::Unwind).target = landing();
}

/// Only a case that is a plain value is compared. Any other may match.
void FunctionLowering::lowerMatch(const Node &node) {
  const Argument subject = argument(node["subject"]);
  const ir::BlockId after = builder.newBlock();
  for (const Node &clause : node["body"].children) {
    const ir::BlockId then = builder.newBlock(), otherwise = builder.newBlock();
    const Node &pattern = clause.first().first();
    Operand matches = Operand::constant(1);
    if (llvm::is_contained({"string", "integer", "none", "true", "false"}, pattern.kind))
      matches =
          emit(Operation::Compare, pattern, {text("=="), subject, argument(pattern), matches});
    else if (clause.first().text != "_")
      matches = unknown();
    builder.branch(matches, then, otherwise);
    builder.moveTo(then);
    if (const Node *guard = clause.find("guard")) {
      const ir::BlockId passed = builder.newBlock();
      branchOn(guard->first(), passed, otherwise);
      builder.moveTo(passed);
    }
    lowerBlock(clause["consequence"]);
    builder.jump(after);
    builder.moveTo(otherwise);
  }
  builder.enter(after);
}

void FunctionLowering::lowerRaise(const Node &node) {
  emit(Operation::Raise, node, {});
  const ir::BlockId target = landing();
  if (node.children.empty())
    builder.emit(ir::Opcode::Throw).target = target;
  else
    builder.emit(ir::Opcode::Throw, {none()}, unit.namedType(exceptionName(node.first()))).target =
        target;
}

void FunctionLowering::lowerJump(const Node &node) {
  if (node.is("return_statement")) {
    const Operand result = node.children.empty() ? none() : lower(node.first());
    // The frame keeps the result alive while a `finally` runs.
    if (!regions.empty())
      store(slot(newSlot()), result);
    runCleanUps(0);
    builder.location = scope.file.locate(node);
    return leave(result);
  }
  size_t depth = regions.size();
  while (depth > 0 && regions[depth - 1].breakTarget == ir::None)
    --depth;
  if (depth == 0)
    return;
  runCleanUps(depth);
  builder.jump(node.is("break_statement") ? regions[depth - 1].breakTarget
                                          : regions[depth - 1].continueTarget);
}

void FunctionLowering::lowerDelete(const Node &target) {
  if (isSequence(target))
    for (const Node &part : target.children)
      lowerDelete(part);
  else if (target.is("subscript"))
    emit(Operation::DeleteItem, target, {argument(target["value"]), lowerIndex(target)});
  else
    assign(target, unknown());
}

ir::Operand FunctionLowering::lowerAssignment(const Node &node) {
  if (!node.find("right"))
    return none();
  const Argument value = argument(node["right"]);
  assign(node["left"], value);
  return value.value;
}

void FunctionLowering::lowerUpdate(const Node &node) {
  const Node &target = node["left"];
  const auto update = [&](Operand old) {
    return emit(Operation::Arithmetic, node,
                {text(node["operator"].text), {old, &target}, argument(node["right"])});
  };
  if (target.is("subscript")) {
    const Argument object = argument(target["value"]);
    const Argument index = lowerIndex(target);
    const Operand result = update(emit(Operation::GetItem, target, {object, index}));
    emit(Operation::SetItem, target, {object, index, result});
  } else if (target.is("attribute")) {
    const Argument object = argument(target["object"]);
    const Operand name = text(target["attribute"].text);
    unit.useAttribute(target["attribute"].text);
    const Operand result = update(emit(Operation::Get, target, {object, name}));
    emit(Operation::Set, target, {object, name, result});
  } else {
    assign(target, update(lower(target)));
  }
}

void FunctionLowering::assign(const Node &target, Argument value) {
  if (target.is("identifier")) {
    storeName(target, value.value);
  } else if (target.is("attribute")) {
    emit(Operation::Set, target,
         {argument(target["object"]), text(target["attribute"].text), value});
  } else if (target.is("subscript")) {
    emit(Operation::SetItem, target, {argument(target["value"]), lowerIndex(target), value});
  } else if (target.is("parenthesized_expression")) {
    assign(target.first(), value);
  } else if (isSequence(target)) {
    const auto count = static_cast<int64_t>(target.children.size());
    const int64_t star = llvm::find_if(target.children, isStarred) - target.children.begin();
    for (const int64_t index : llvm::seq(count)) {
      const Node &part = target.children[index];
      Operand position = Operand::constant(index <= star ? index : index - count);
      if (index == star)
        position = emit(
            Operation::Slice, part,
            {position, index + 1 == count ? none() : Operand::constant(index + 1 - count), none()});
      assign(index == star ? part.first() : part,
             emit(Operation::GetItem, part, {value, position}));
    }
  } else {
    unknownConstruct(target);
  }
}

} // namespace streamtidy::frontend::python
