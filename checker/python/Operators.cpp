// Arithmetic and comparisons. On unknown values they may be numbers' or arrays', so they are both.

#include "python/Arrays.h"
#include "python/Runtime.h"
#include "symex/Paths.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/SaveAndRestore.h>

namespace streamtidy::engine::python {

Value Runtime::numberOf(llvm::StringRef symbol, llvm::ArrayRef<Argument> operands) {
  const Value a = objects.plain(operands.front().value);
  const Value b = objects.plain(operands.back().value);
  if (operands.size() == 1 && symbol != "~")
    return symbol == "-" ? values.scale(a, -1) : a;
  const std::optional<int64_t> divisor = values.asConstant(b);
  if (symbol == "+")
    return values.add(a, b);
  if (symbol == "-")
    return values.subtract(a, b);
  if (symbol == "*")
    return values.multiply(a, b);
  if (symbol == "//" && divisor > 0)
    return values.divide(a, b);
  if (symbol == "%" && divisor > 0)
    return values.remainder(a, b);
  if (symbol == "&")
    return values.bitAnd(a, b);
  if (symbol == "|")
    return values.bitOr(a, b);
  if (symbol == "^")
    return values.bitXor(a, b);
  return objects.derive(Sort::Number, symbol, {a, b});
}

States Runtime::joinLists(State state, llvm::StringRef symbol, Value left, Value right) {
  constexpr int64_t MostRepeats = 16;
  auto items = itemsIn(state, left);
  const auto more = itemsIn(state, right);
  const int64_t repeats = values.asConstant(right).value_or(-1);
  const bool isKnown =
      items &&
      (symbol.starts_with("+") ? more.has_value()
                               : symbol.starts_with("*") && repeats >= 0 && repeats <= MostRepeats);
  const Value result =
      symbol.ends_with("=") && objects.sortOf(left) == Sort::List ? left : makeList(state, {});
  if (!isKnown) {
    loseItems(state, result, {left, right});
    return give(std::move(state), result);
  }
  llvm::SmallVector<Value, 8> all;
  for (int64_t round = 0; round < (more ? 1 : repeats); ++round)
    all.append(*items);
  if (more)
    all.append(*more);
  setItems(state, result, all);
  return give(std::move(state), result);
}

States Runtime::operateOnArrays(State state, llvm::StringRef symbol,
                                llvm::ArrayRef<Argument> operands, Value twin) {
  const auto *known = llvm::find_if(
      operands, [&](const Argument &each) { return !objects.of(each.value).classes.empty(); });
  const bool isCertain =
      symbol.starts_with("@") ||
      llvm::any_of(operands, [&](const Argument &each) { return objects.isArray(each.value); });
  const bool isUpdate = symbol.size() > 1 && symbol.ends_with("=") &&
                        !llvm::is_contained({"==", "!=", "<=", ">="}, symbol) &&
                        objects.mayBeArray(operands.front().value);
  // Whose current stream it runs on is not known.
  if (definitions.mixesLibraries && known == operands.end() && !isCertain)
    return give(std::move(state), objects.derive(Sort::Unknown, "operator", twin));
  const llvm::StringRef owner =
      known == operands.end() ? definitions.arrayClass : objects.of(known->value).classes.front();
  const llvm::SaveAndRestore tentative(arrays.isTentative, !isCertain);
  std::optional<States> results =
      callModel(state, (owner + (isUpdate ? ".<update>" : ".<operator>")).str(), nullptr,
                {{operands.begin(), operands.end()}}, true);
  if (!results)
    return callUnseen(std::move(state), "", {{operands.begin(), operands.end()}});
  return then(std::move(*results), [&](State path, Value result) {
    if (isUpdate && isCertain)
      return give(std::move(path), operands.front().value);
    // `x += 1` leaves the same array, or gives another number.
    if (isUpdate)
      result = arrays.view(operands.front().value, "update", twin);
    objects[result].twin = twin;
    objects[result].isMask = llvm::StringRef("<>=!").contains(symbol.front()) &&
                             !symbol.starts_with("<<") && !symbol.starts_with(">>");
    if (llvm::StringRef("&|~").contains(symbol.front()))
      objects[result].isMask = objects.of(operands.front().value).isMask;
    return give(std::move(path), result);
  });
}

States Runtime::arithmetic(State state, llvm::StringRef symbol, llvm::ArrayRef<Argument> operands) {
  const Value left = operands.front().value;
  const Value right = operands.back().value;
  const auto isText = [&](const Argument &operand) {
    return objects.asText(operand.value) || objects.hasClass(operand.value, "builtins.str");
  };
  if (symbol == "%")
    noteDeviceText(state, left, right);
  if (llvm::any_of(operands, isText))
    return give(std::move(state),
                format({left, symbol.starts_with("+") ? right : objects.unknown()}));
  if (objects.isNumber(left) && objects.isNumber(right))
    return give(std::move(state), numberOf(symbol.rtrim('='), operands));
  return splitContainer(std::move(state), left, [&](State half, Value a) {
    return splitContainer(std::move(half), right, [&](State path, Value b) {
      llvm::SmallVector<Argument, 2> decided(operands);
      decided.front().value = a;
      decided.back().value = b;
      if (objects.sortOf(a) == Sort::List || objects.sortOf(b) == Sort::List) {
        if (!objects.isArray(a) && objects.sortOf(a) != Sort::List)
          objects[a].isTainted = true;
        return joinLists(std::move(path), symbol, a, b);
      }
      const auto isOther = [&](Value operand) {
        return !objects.isNumber(operand) && !objects.mayBeArray(operand) &&
               !objects.of(operand).isInteger;
      };
      if (isOther(a) || isOther(b))
        return callUnseen(std::move(path), "", {{decided.begin(), decided.end()}});
      const Value twin = numberOf(symbol.rtrim('='), decided);
      if (objects.mayBeArray(a) || objects.mayBeArray(b))
        return operateOnArrays(std::move(path), symbol, decided, twin);
      // It must not be taken for an array, as one of its unknown operands alone would be.
      return give(std::move(path), twin);
    });
  });
}

Value Runtime::contains(State &state, Value container, Value item) {
  if (objects.asText(container) && objects.asText(item))
    return values.constant(objects.asText(container)->contains(*objects.asText(item)));
  const auto items = itemsIn(state, container);
  if (!items)
    return values.isNonZero(
        objects.of(container).isTainted || objects.sortOf(container) != Sort::Unknown
            ? values.fresh()
            : objects.derive(Sort::Number, "in", {objects.plain(container), objects.plain(item)}));
  Value matches;
  for (size_t index = 0; index < items->size();
       index += objects.sortOf(container) == Sort::Dictionary ? 2 : 1)
    matches = values.bitOr(matches, relation(state, "==", (*items)[index], item));
  return matches;
}

/// For `==`, `is`, `<` and `in`.
Value Runtime::relation(State &state, llvm::StringRef symbol, Value left, Value right) {
  return objects.map(left, [&](Value a) {
    return objects.map(right, [&](Value b) {
      if (symbol == "in")
        return contains(state, b, a);
      if (a == objects.omitted || b == objects.omitted)
        return values.constant(a == b);
      // A version is tried on the first call, when a cache is empty, and with its library present.
      if (release && b == objects.none && symbol == "is" && objects.sortOf(a) == Sort::Unknown &&
          !values.traits(a).isParameter)
        return values.constant(values.kind(a) == Kind::Initial &&
                               objects.asName(*objects.ownerOf(a)));
      if (symbol != "<" && (a == objects.none || b == objects.none))
        return objects.isNone(a == objects.none ? b : a);
      const auto isMade = [&](Value value) {
        return values.kind(value) == Kind::Hidden ||
               (values.kind(value) == Kind::Object &&
                (symbol == "is" || objects.sortOf(value) == Sort::Handle));
      };
      if (symbol != "<" && isMade(a) && isMade(b))
        return values.constant(a == b);
      // A version compares with a text as with its numbers.
      const auto isVersion = [&](Value x, Value other) {
        return objects.hasClass(x, "<version>") ||
               (release && objects.asText(x) && objects.sortOf(other) == Sort::List) ||
               (release && objects.asText(x) && objects.asText(other) &&
                objects.asText(x)->starts_with(std::to_string(release->major) + "."));
      };
      if (isVersion(a, b) || isVersion(b, a)) {
        const Value x = parseVersion(state, a), y = parseVersion(state, b);
        if (x != a || y != b)
          return relation(state, symbol, x, y);
      }
      if (objects.asText(a) && objects.asText(b))
        return values.constant(symbol == "<" ? *objects.asText(a) < *objects.asText(b) : a == b);
      const auto first = itemsIn(state, a);
      const auto second = itemsIn(state, b);
      if (first && second && symbol != "is" && a != b) {
        Value result = values.constant(symbol == "<" ? first->size() < second->size()
                                                     : first->size() == second->size());
        for (size_t index = std::min(first->size(), second->size()); index-- > 0;) {
          const Value x = objects.plain((*first)[index]);
          const Value y = objects.plain((*second)[index]);
          result = values.bitAnd(values.isZero(values.subtract(x, y)), result);
          if (symbol == "<")
            result =
                values.bitOr(values.isNonNegative(values.add(values.subtract(y, x), -1)), result);
        }
        return result;
      }
      // Two equal tuples are two objects, and must compare with an unknown value alike.
      const auto numberFor = [&](Value value, const auto &items) {
        if (!items || symbol == "is")
          return objects.plain(value);
        return objects.derive(Sort::Number, "tuple", llvm::map_to_vector(*items, [&](Value item) {
                                return objects.plain(item);
                              }));
      };
      const Value difference = values.subtract(numberFor(b, second), numberFor(a, first));
      return symbol == "<" ? values.isNonNegative(values.add(difference, -1))
                           : values.isZero(difference);
    });
  });
}

States Runtime::compare(State state, llvm::StringRef symbol, const Argument &left,
                        const Argument &right, bool isTested) {
  const bool isSwapped = symbol == ">" || symbol == "<=";
  const bool isNegated = llvm::is_contained({"!=", "<=", ">=", "is not", "not in"}, symbol);
  const llvm::StringRef basic = llvm::StringSwitch<llvm::StringRef>(symbol)
                                    .Case("is", "is")
                                    .Case("is not", "is")
                                    .Case("in", "in")
                                    .Case("not in", "in")
                                    .Case("==", "==")
                                    .Case("!=", "==")
                                    .Default("<");
  Value result =
      relation(state, basic, (isSwapped ? right : left).value, (isSwapped ? left : right).value);
  if (isNegated)
    result = objects.map(result, [&](Value leaf) { return values.isZero(leaf); });
  // A list of pairs names the very devices that something is for.
  if (basic != "is" && (basic != "in" || objects.isNumber(left.value)))
    witness.onComparison(state, site, {left.value, right.value}, result);
  const auto isOperand = [&](Value value) {
    return objects.isNumber(value) || objects.mayBeArray(value);
  };
  const bool mayBeOfArrays =
      isTested ? objects.isArray(left.value) || objects.isArray(right.value)
               : objects.mayBeArray(left.value) || objects.mayBeArray(right.value);
  if (basic == "is" || basic == "in" || !mayBeOfArrays || !isOperand(left.value) ||
      !isOperand(right.value) || objects.asText(right.value))
    return give(std::move(state), result);
  return operateOnArrays(std::move(state), symbol, {left, right}, result);
}

} // namespace streamtidy::engine::python
