// Expressions. A tuple and a set are lists, and a generator expression runs where it is written.

#include "frontend/python/FunctionLowering.h"

namespace streamtidy::frontend::python {

using namespace ir::dynamic;

ir::Operand FunctionLowering::lower(const Node &node) {
  if (node.is("identifier"))
    return loadName(node);
  if (node.is("attribute")) {
    if (const std::optional<Symbol> symbol = resolve(node))
      return valueOf(*symbol, node);
    unit.useAttribute(node["attribute"].text);
    return emit(Operation::Get, node, {argument(node["object"]), text(node["attribute"].text)});
  }
  if (node.is("call"))
    return lowerCall(node);
  if (node.is("assignment"))
    return lowerAssignment(node);
  if (node.is("augmented_assignment")) {
    lowerUpdate(node);
    return none();
  }
  if (node.is("integer") || node.is("float"))
    return lowerNumber(node);
  if (node.is("true") || node.is("false"))
    return Operand::constant(node.is("true"));
  if (node.is("none"))
    return none();
  if (node.is("ellipsis"))
    return emit(Operation::Slice, node, {none(), none(), none()});
  if (node.is("string") || node.is("concatenated_string"))
    return lowerString(node);
  if (node.is("subscript"))
    return emit(Operation::GetItem, node, {argument(node["value"]), lowerIndex(node)});
  if (node.is("slice"))
    return lowerSlice(node);
  if (node.is("binary_operator"))
    return emit(Operation::Arithmetic, node,
                {text(node["operator"].text), argument(node["left"]), argument(node["right"])});
  if (node.is("unary_operator"))
    return emit(Operation::Arithmetic, node,
                {text(node["operator"].text), argument(node["argument"])});
  if (node.is("comparison_operator"))
    return lowerComparison(llvm::ArrayRef(node.children).drop_front(), argument(node.first()),
                           false);
  if (node.is("boolean_operator"))
    return lowerBoolean(node);
  if (node.is("not_operator"))
    return builder.binary(
        ir::Opcode::Equal,
        emit(Operation::Truth, node, {argument(node["argument"]), Operand::constant(0)}),
        Operand::constant(0), ObjectType);
  if (node.is("conditional_expression") && node.children.size() == 3) {
    const Node &condition = node.children[1];
    const bool suits = suitsZero(node.children[condition.is("not_operator") ? 0 : 2]);
    return choose([&](ir::BlockId then,
                      ir::BlockId otherwise) { branchOn(condition, then, otherwise, suits); },
                  [&] { return lower(node.children[0]); }, [&] { return lower(node.children[2]); });
  }
  if (node.is("parenthesized_expression") || node.is("await"))
    return lower(node.first());
  if (llvm::is_contained({"tuple", "list", "set", "expression_list", "pattern_list"}, node.kind))
    return lowerList(node, node.children);
  if (node.is("dictionary"))
    return lowerDictionary(node);
  if (node.kind.ends_with("_comprehension") || node.is("generator_expression"))
    return lowerComprehension(node);
  if (node.is("lambda"))
    return lowerClosure(node);
  if (node.is("yield"))
    return lowerYield(node);
  if (node.is("named_expression")) {
    const Operand value = lower(node["value"]);
    storeName(node["name"], value);
    return value;
  }
  return unknownConstruct(node);
}

/// It raises, or gives 0 or the default stream.
bool FunctionLowering::suitsZero(const Node &code) const {
  return code.text == "0" || code.any([&](const Node &node) {
    return node.is("raise_statement") ||
           ((node.is("assignment") || node.is("return_statement")) && !node.children.empty() &&
            node.children.back().text == "0") ||
           (node.is("identifier") && unit.environment.interestOf(node.text) & Zero);
  });
}

void FunctionLowering::branchOn(const Node &condition, ir::BlockId then, ir::BlockId otherwise,
                                bool suitsZero) {
  if (condition.is("parenthesized_expression"))
    return branchOn(condition.first(), then, otherwise, suitsZero);
  if (condition.is("not_operator"))
    return branchOn(condition["argument"], otherwise, then, suitsZero);
  if (condition.is("boolean_operator")) {
    const ir::BlockId second = builder.newBlock();
    const bool isAnd = condition["operator"].text == "and";
    // `if device or device == 0`
    branchOn(condition["left"], isAnd ? second : then, isAnd ? otherwise : second,
             suitsZero || condition["right"].text.ends_with(" 0"));
    builder.moveTo(second);
    return branchOn(condition["right"], then, otherwise, suitsZero);
  }
  const Operand value = condition.is("comparison_operator")
                            ? lowerComparison(llvm::ArrayRef(condition.children).drop_front(),
                                              argument(condition.first()), true)
                            : lower(condition);
  builder.branch(
      emit(Operation::Truth, condition, {{value, &condition}, Operand::constant(suitsZero)}), then,
      otherwise);
}

ir::Operand FunctionLowering::choose(llvm::function_ref<void(ir::BlockId, ir::BlockId)> test,
                                     llvm::function_ref<Operand()> then,
                                     llvm::function_ref<Operand()> otherwise) {
  const ir::Register result = builder.newRegister();
  const ir::BlockId first = builder.newBlock(), second = builder.newBlock(),
                    after = builder.newBlock();
  test(first, second);
  for (const auto &[block, value] : {std::pair(first, then), std::pair(second, otherwise)}) {
    builder.moveTo(block);
    builder.assign(result, value(), ObjectType);
    builder.jump(after);
  }
  builder.moveTo(after);
  return Operand::reg(result);
}

ir::Operand FunctionLowering::lowerBoolean(const Node &node) {
  const Argument left = argument(node["left"]);
  const bool isAnd = node["operator"].text == "and";
  const Operand truth =
      emit(Operation::Truth, node, {left, Operand::constant(!isAnd && suitsZero(node["right"]))});
  return choose(
      [&](ir::BlockId kept, ir::BlockId other) {
        builder.branch(truth, isAnd ? other : kept, isAnd ? kept : other);
      },
      [&] { return left.value; }, [&] { return lower(node["right"]); });
}

/// `parts` are operators and operands in turn.
ir::Operand FunctionLowering::lowerComparison(llvm::ArrayRef<Node> parts, Argument left,
                                              bool isTested) {
  // `not in` and `is not` are two tokens each.
  const size_t tokens =
      llvm::find_if(parts, [](const Node &part) { return part.field != "operators"; }) -
      parts.begin();
  if (tokens == 0 || tokens == parts.size())
    return unknown();
  const Argument right = argument(parts[tokens]);
  const bool isLast = tokens + 1 == parts.size();
  const Operand result =
      emit(Operation::Compare, parts.front(),
           {text(parts.front().kind), left, right, Operand::constant(isTested || !isLast)});
  if (isLast)
    return result;
  const Operand truth = emit(Operation::Truth, parts.front(), {result, Operand::constant(1)});
  return choose(
      [&](ir::BlockId then, ir::BlockId otherwise) { builder.branch(truth, then, otherwise); },
      [&] { return lowerComparison(parts.drop_front(tokens + 1), right, true); },
      [] { return Operand::constant(0); });
}

ir::Operand FunctionLowering::lowerNumber(const Node &node) {
  std::string digits = node.text.str();
  llvm::erase(digits, '_');
  llvm::StringRef whole = digits;
  whole.consume_back(".0") || whole.consume_back(".");
  if (int64_t number = 0; !whole.getAsInteger(0, number))
    return Operand::constant(number);
  return emit(Operation::Arithmetic, node,
              {text("." + digits), Operand::constant(0), Operand::constant(0)});
}

ir::Operand FunctionLowering::lowerString(const Node &node) {
  std::string literal;
  std::vector<Argument> parts;
  node.walk([&](const Node &part) {
    if (part.is("string_content"))
      literal += part.text;
    if (!part.is("interpolation"))
      return !part.is("string_content");
    parts.emplace_back(text(std::exchange(literal, "")));
    parts.push_back(argument(part["expression"]));
    return false;
  });
  if (parts.empty())
    return text(literal);
  parts.emplace_back(text(literal));
  return emit(Operation::Format, node, parts);
}

void FunctionLowering::addArguments(llvm::ArrayRef<Node> written,
                                    std::vector<Argument> &arguments) {
  std::string keywords;
  const size_t first = arguments.size();
  for (const Node &each : written) {
    const bool isStarred = each.kind.ends_with("_splat");
    keywords += each.is("keyword_argument") ? each["name"].text
                : isStarred                 ? each.text.take_while([](char c) { return c == '*'; })
                                            : "";
    keywords += ',';
    arguments.push_back(argument(each.is("keyword_argument") ? each["value"]
                                 : isStarred                 ? each.first()
                                                             : each));
  }
  arguments.insert(arguments.begin() + first, text(keywords));
}

ir::Operand FunctionLowering::lowerCall(const Node &node) {
  const Node &callee = node["function"];
  const Node &list = node["arguments"];
  if (Scope *owner = scope.enclosing(Scope::Kind::Class); owner && callee.text == "super")
    if (const auto self = addressOf(parameterName(scope.node["parameters"].first())))
      return emit(Operation::Super, node, {unit.string(unit.classFor(*owner)), load(*self)});
  const std::optional<Symbol> symbol = resolve(callee);
  const bool isMethod = callee.is("attribute") && !symbol;
  std::vector<Argument> arguments;
  if (isMethod) {
    unit.useAttribute(callee["attribute"].text);
    arguments = {argument(callee["object"]), text(callee["attribute"].text)};
  } else if (symbol && !symbol->definition && !symbol->variableOf) {
    arguments.emplace_back(unit.string(symbol->name), &callee);
  } else {
    arguments.push_back(argument(callee));
  }
  // `getattr(self, "wait")` names an attribute as a text.
  if (callee.text.ends_with("attr") && list.children.size() > 1 && list.children[1].is("string"))
    unit.useAttribute(list.children[1].text.trim("\"'"));
  addArguments(list.is("argument_list") ? llvm::ArrayRef(list.children) : llvm::ArrayRef(list),
               arguments);
  constexpr size_t LongestName = 50;
  const bool isLong = callee.text.size() > LongestName || callee.text.contains('\n');
  return emit(isMethod ? Operation::CallMethod : Operation::Call, node, arguments,
              isLong ? callee["attribute"].text : callee.text);
}

ir::Operand FunctionLowering::lowerList(const Node &at, llvm::ArrayRef<Node> items) {
  std::vector<Argument> arguments;
  addArguments(items, arguments);
  return emit(Operation::List, at, arguments);
}

ir::Operand FunctionLowering::lowerDictionary(const Node &node) {
  std::vector<Argument> arguments;
  for (const Node &entry : node.children)
    if (entry.is("pair"))
      arguments.insert(arguments.end(), {argument(entry["key"]), argument(entry["value"])});
    else
      arguments.insert(arguments.end(), {unit.string(OmittedName), argument(entry.first())});
  return emit(Operation::Dictionary, node, arguments);
}

FunctionLowering::Argument FunctionLowering::lowerIndex(const Node &subscript) {
  const llvm::ArrayRef<Node> indices = llvm::ArrayRef(subscript.children).drop_front();
  if (indices.size() == 1)
    return argument(indices.front());
  std::vector<Argument> arguments;
  addArguments(indices, arguments);
  return emit(Operation::Indices, subscript, arguments);
}

ir::Operand FunctionLowering::lowerSlice(const Node &node) {
  std::vector<Argument> bounds(3, none());
  size_t position = 0;
  for (const Node &part : node.children)
    if (part.is(":"))
      ++position;
    else if (position < bounds.size())
      bounds[position] = argument(part);
  return emit(Operation::Slice, node, bounds);
}

void FunctionLowering::forEach(Argument iterable, llvm::function_ref<void(Operand)> body) {
  const ir::BlockId head = builder.newBlock(), inside = builder.newBlock(),
                    after = builder.newBlock();
  const int64_t kept = newSlot();
  const Operand made = emit(Operation::Iterate, *iterable.node, iterable);
  store(slot(kept), made);
  builder.enter(head);
  const Operand iterator = load(slot(kept));
  builder.branch(emit(Operation::Advance, *iterable.node, {iterator}), inside, after);
  builder.moveTo(inside);
  body(load(offsetFrom(iterator, ItemOffset)));
  builder.jump(head);
  builder.moveTo(after);
  store(slot(kept), none());
}

ir::Operand FunctionLowering::lowerComprehension(const Node &node) {
  const Operand result = node.is("dictionary_comprehension") ? emit(Operation::Dictionary, node, {})
                                                             : lowerList(node, {});
  const llvm::StringMap<int64_t> outer = comprehensionVariables;
  lowerClauses(node, llvm::ArrayRef(node.children).drop_front(), result);
  comprehensionVariables = outer;
  return result;
}

void FunctionLowering::lowerClauses(const Node &comprehension, llvm::ArrayRef<Node> clauses,
                                    Operand result) {
  if (clauses.empty()) {
    const Node &body = comprehension["body"];
    if (body.is("pair"))
      emit(Operation::SetItem, body, {result, argument(body["key"]), argument(body["value"])});
    else
      emit(Operation::CallMethod, body, {result, text("append"), text(","), argument(body)},
           "append");
    return;
  }
  const Node &clause = clauses.front();
  if (clause.is("if_clause")) {
    const ir::BlockId then = builder.newBlock(), after = builder.newBlock();
    branchOn(clause.first(), then, after);
    builder.moveTo(then);
    lowerClauses(comprehension, clauses.drop_front(), result);
    return builder.enter(after);
  }
  std::vector<int64_t> variables;
  forEach(argument(clause["right"]), [&](Operand item) {
    clause["left"].walk([&](const Node &part) {
      if (part.is("identifier"))
        variables.push_back(comprehensionVariables[part.text] = newSlot());
      return true;
    });
    assign(clause["left"], item);
    lowerClauses(comprehension, clauses.drop_front(), result);
  });
  for (const int64_t variable : variables)
    store(slot(variable), none());
}

void FunctionLowering::suspend(Operand value) {
  resumptions.push_back(builder.newBlock());
  store(slot(ResumeOffset), Operand::constant(static_cast<int64_t>(resumptions.size())));
  builder.emit(ir::Opcode::Return, {value});
  builder.moveTo(resumptions.back());
}

ir::Operand FunctionLowering::lowerYield(const Node &node) {
  if (node.children.size() < 2)
    suspend(none());
  else if (node.children[1].is("from"))
    forEach(argument(node.children.back()), [&](Operand item) { suspend(item); });
  else
    suspend(lower(node.children.back()));
  return unknown();
}

ir::Operand FunctionLowering::lowerClosure(const Node &definition) {
  Scope *inner = scope.file.scopeOf.lookup(&definition);
  // A lambda among the defaults of parameters has no scope.
  if (!inner)
    return unknown();
  return emit(Operation::Closure, definition,
              {Operand{Operand::Kind::Function, unit.functionFor(*inner)}, Operand::reg(0)},
              inner->name);
}

} // namespace streamtidy::frontend::python
