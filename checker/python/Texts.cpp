// Texts, as far as devices and versions are spelled with them.

#include "python/Runtime.h"
#include "symex/Paths.h"

#include <llvm/ADT/StringExtras.h>

namespace streamtidy::engine::python {

/// An unknown text keeps its known start, which says where `f"cuda:{rank}"` is.
Value Runtime::format(llvm::ArrayRef<Value> parts) {
  constexpr size_t LongestText = 1 << 16;
  std::string known;
  for (const Value part : parts) {
    if (const std::optional<llvm::StringRef> text = objects.asText(part);
        text && known.size() < LongestText) {
      known += *text;
    } else if (const std::optional<int64_t> number = values.asConstant(part)) {
      known += std::to_string(*number);
    } else {
      const Value text = objects.derive(
          Sort::Number, "text",
          llvm::map_to_vector(parts, [&](Value each) { return objects.plain(each); }));
      objects[text].parts = {objects.text(known)};
      objects.addClass(text, "builtins.str");
      return text;
    }
  }
  return objects.text(known);
}

void Runtime::noteDeviceText(State &state, Value text, Value number) {
  const auto [kind, rest] = objects.asText(text).value_or("").split(':');
  if (objects.asText(text).value_or("").contains(':') &&
      llvm::is_contained({"", "%d", "%s", "{}"}, rest) && isNamed(kind, "python-placement"))
    for (const auto &[leaf, guard] : variants(context, state, number))
      if (guard.empty())
        witness.onOrdinal(state, site, leaf, false);
}

Value Runtime::callTextMethod(State &state, llvm::StringRef text, llvm::StringRef name,
                              const Arguments &arguments) {
  const Value first = arguments.find(0).value_or(objects.none);
  const std::optional<llvm::StringRef> given = objects.asText(first);
  if (name == "split" && given && !given->empty()) {
    llvm::SmallVector<llvm::StringRef, 4> pieces;
    text.split(
        pieces, *given,
        static_cast<int>(values.asConstant(arguments.find(1).value_or(objects.none)).value_or(-1)));
    return makeList(state, llvm::map_to_vector(
                               pieces, [&](llvm::StringRef piece) { return objects.text(piece); }));
  }
  if (name == "startswith") {
    const auto prefixes = itemsIn(state, first).value_or(llvm::SmallVector<Value, 4>{first});
    if (llvm::all_of(prefixes, [&](Value prefix) { return objects.asText(prefix).has_value(); })) {
      const Value result = values.constant(llvm::any_of(
          prefixes, [&](Value prefix) { return text.starts_with(*objects.asText(prefix)); }));
      witness.onComparison(state, site, {objects.text(text), first}, result);
      return result;
    }
  }
  if (name == "format")
    noteDeviceText(state, objects.text(text), first);
  if (name == "strip" && first == objects.none)
    return objects.text(text.trim());
  return format({objects.text(name == "format" ? text.split('{').first : ""),
                 objects.derive(Sort::Number, name, {objects.text(text), first})});
}

/// `"2.9.0+cu128"` gives (2, 9), and anything but a text itself.
Value Runtime::parseVersion(State &state, Value text) {
  const std::optional<llvm::StringRef> characters = objects.asText(text);
  if (!characters)
    return text;
  llvm::SmallVector<Value, 4> numbers;
  for (llvm::StringRef rest = *characters;;) {
    int64_t number = 0;
    if (rest.consumeInteger(10, number))
      break;
    numbers.push_back(values.constant(number));
    rest.consume_front(".");
  }
  while (numbers.size() > 2 && numbers.back() == Value{})
    numbers.pop_back();
  numbers.resize(std::max<size_t>(numbers.size(), 2));
  const Value version = makeList(state, numbers);
  objects.addClass(version, "<version>");
  return version;
}

} // namespace streamtidy::engine::python
