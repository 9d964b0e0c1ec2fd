// A function is worth running if it has a word of interest, or if it is near one that has: a race
// often has one half in a helper and the other in its caller.

#include "frontend/python/Entries.h"

#include "frontend/python/Kernels.h"
#include "frontend/python/Outline.h"

namespace streamtidy::frontend::python {
namespace {

constexpr unsigned FarthestCaller = 2;
/// Any public method of a class this small may meet the work that another has left.
constexpr size_t MostMethods = 10;
/// Without a stream in play, a longer function is not worth running for what it calls.
constexpr size_t LongestPlainCaller = 2000;
constexpr size_t LongestLine = 200;

/// `if args.gpu:` or `gpu or 1`, given the text on each side of `gpu`.
bool isTested(llvm::StringRef before, llvm::StringRef after) {
  after = after.ltrim(' ');
  if (after.starts_with("or "))
    return true;
  while (!before.empty() && (isNamePart(before.back()) || before.back() == '.'))
    before = before.drop_back();
  return (after.starts_with(":") || after.starts_with("else") || after.starts_with("and ")) &&
         (before.ends_with("if ") || before.ends_with("if not ") || before.ends_with("and "));
}

bool followsWith(llvm::StringRef before) {
  return before.substr(before.rfind('\n') + 1).ltrim().starts_with("with ");
}

/// `stream(s)`, `stream.wait()`, `f(stream=s)` or `with stream:`, but not one that is only passed
/// on or `reply(stream=True)`.
bool isUsed(llvm::StringRef before, llvm::StringRef word, llvm::StringRef after) {
  if (after.consume_front("="))
    return !word.contains('_') && !after.starts_with("True") && !after.starts_with("False");
  return after.starts_with("(") || after.starts_with("[") ||
         (after.size() > 1 && after[0] == '.' && isNamePart(after[1])) || followsWith(before);
}

class Chooser {
public:
  Chooser(SourceFile &file, const Environment &environment) : file(file), environment(environment) {
    for (Scope &scope : file.scopes)
      for (const llvm::StringRef word : scope.mentions.keys())
        users[word].push_back(&scope);
  }

  std::vector<Entry> run() {
    std::vector<const Scope *> plain;
    for (Scope &scope : file.scopes) {
      Interests interests = 0;
      for (const llvm::StringRef word : scope.mentions.keys())
        interests |= environment.interestOf(word);
      if (interests & (Stream | Block) &&
          scanInterests(scope.node.text, environment.interestOf) & Stream)
        spread(toOrder, scope, 0);
      else if (interests & Order ||
               (interests & Placement &&
                (interests & (Ordinal | Tested) || scope.node.text.size() <= LongestPlainCaller) &&
                testsDevice(scope)))
        plain.push_back(&scope);
      if (interests & Version) {
        spread(toVersion, scope, 0);
        spreadToReaders(scope);
      }
    }
    for (const Scope *scope : plain)
      spread(toOrder, *scope, 0, LongestPlainCaller);
    for (const Scope &scope : file.scopes)
      if (scope.kind == Scope::Kind::Class && toOrder.lookup_or(&scope, 1) == 0 &&
          scope.children.size() <= MostMethods)
        for (const Scope *method : scope.children)
          if (!method->shortName().starts_with("_"))
            spread(toOrder, *method, 1, LongestPlainCaller);
    std::vector<Entry> entries;
    for (Scope &scope : file.scopes) {

      const Interests interests =
          (toOrder.contains(&scope) ? Order : 0) | (toVersion.contains(&scope) ? Version : 0);
      if (interests && scope.kind != Scope::Kind::Class && !isKernel(scope))
        entries.push_back({&scope, interests, hasCaller(scope), toOrder.lookup_or(&scope, 1) > 0});
    }
    return entries;
  }

private:
  using Distances = llvm::DenseMap<const Scope *, unsigned>;

  /// A class or a function is as near as the nearest one within it.
  void spread(Distances &distances, const Scope &scope, unsigned distance,
              size_t longestCaller = SIZE_MAX) {
    if (distance >= distances.lookup_or(&scope, FarthestCaller + 1))
      return;
    distances[&scope] = distance;
    if (scope.parent && scope.parent->kind != Scope::Kind::Module)
      spread(distances, *scope.parent, distance, longestCaller);
    // Every subclass mentions `__init__`.
    if (!isSpecial(scope))
      for (const Scope *user : users.lookup(scope.shortName()))
        if (user->node.text.size() <= longestCaller)
          spread(distances, *user, distance + 1, longestCaller);
  }

  /// A flag such as `IS_NEW = torch.__version__ >= "2"` passes the interest on to its readers.
  void spreadToReaders(const Scope &scope) {
    if (scope.isFunction())
      return;
    const auto givesVersion = [&](const Node &node) {
      const auto binding = scope.bindings.find(node.text);
      const Node *source = binding == scope.bindings.end() ? nullptr : binding->second.assignment;
      return node.is("identifier") &&
             scanInterests((source ? *source : node).text, environment.interestOf) & Version;
    };
    for (const auto &binding : scope.bindings)
      if (binding.second.assignment && binding.second.assignment->any(givesVersion))
        for (const Scope *reader : users.lookup(binding.first()))
          spread(toVersion, *reader, 1);
  }

  /// Whether an expression is tested for truth, and is named like a device or given as one:
  /// `x.to(target) if target else x`.
  bool testsDevice(const Scope &scope) const {
    llvm::StringSet<> tested, placed;
    const auto takesDevice = [&](const Node &name) {
      return environment.interestOf((name.is("attribute") ? name["attribute"] : name).text) &
             Placement;
    };
    scope.body().walk([&](const Node &node) {
      if (node.is("not_operator"))
        tested.insert(node["argument"].text);
      else if (node.is("boolean_operator"))
        tested.insert(node["left"].text);
      else if (node.field == "condition")
        tested.insert(node.text);
      else if (node.is("conditional_expression") && node.children.size() == 3)
        tested.insert(node.children[1].text);
      if (node.is("call") && takesDevice(node["function"]))
        placed.insert(node["arguments"].first().text);
      else if (node.is("keyword_argument") && takesDevice(node["name"]))
        placed.insert(node["value"].text);
      return !node.kind.ends_with("_definition");
    });
    return llvm::any_of(tested.keys(), [&](llvm::StringRef text) {
      return placed.contains(text) ||
             environment.interestOf(text.substr(text.rfind('.') + 1)) & (Tested | Ordinal);
    });
  }

  static bool isSpecial(const Scope &scope) {
    return scope.shortName().starts_with("__") && scope.shortName().ends_with("__");
  }

  bool hasCaller(const Scope &scope) const {
    return !isSpecial(scope) &&
           llvm::any_of(users.lookup(scope.shortName()), [&](const Scope *user) {
             return user != &scope && user->kind != Scope::Kind::Class;
           });
  }

  SourceFile &file;
  const Environment &environment;
  llvm::StringMap<std::vector<const Scope *>> users;
  Distances toOrder, toVersion;
};

} // namespace

Interests scanInterests(llvm::StringRef source,
                        llvm::function_ref<Interests(llvm::StringRef)> interestOf) {
  Interests interests = 0;
  forEachWord(source, [&](llvm::StringRef word) {
    const Interests found = interestOf(word);
    if (!found)
      return;
    const llvm::StringRef before =
        source.take_front(word.begin() - source.begin()).take_back(LongestLine);
    const llvm::StringRef after = source.drop_front(word.end() - source.begin());
    // Most files have "Apache License, Version 2.0".
    if (before.substr(before.rfind('\n') + 1).ltrim().starts_with("#"))
      return;
    interests |= found & ~(Tested | Stream | Block);
    if (found & (Tested | Ordinal) && isTested(before, after))
      interests |= Tested;
    if ((found & Stream && isUsed(before, word, after)) ||
        (found & Block && after.starts_with("(") && followsWith(before)))
      interests |= Stream;
  });
  return interests;
}

bool mayMatter(llvm::StringRef source, llvm::function_ref<Interests(llvm::StringRef)> interestOf) {
  const Interests interests = scanInterests(source, interestOf);
  return (interests & (Stream | Order | Version) && interests & Library) ||
         (interests & (Tested | Ordinal) && interests & Placement);
}

std::vector<Entry> findEntries(SourceFile &file, const Environment &environment) {
  return Chooser(file, environment).run();
}

} // namespace streamtidy::frontend::python
