// Watches the preprocessor for what would have gone otherwise, had no header been parsed early.

#include "driver/parse/Hoisting.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace streamtidy::driver {
namespace {

using clang::MacroDefinition;
using clang::SourceLocation;
using clang::Token;

class Watcher : public clang::PPCallbacks {
public:
  explicit Watcher(clang::Preprocessor &preprocessor)
      : preprocessor(preprocessor), sources(preprocessor.getSourceManager()) {}

  void Defined(const Token &name, const MacroDefinition &macro, clang::SourceRange) override {
    onTest(name, macro);
  }
  void Ifdef(SourceLocation, const Token &name, const MacroDefinition &macro) override {
    onTest(name, macro);
  }
  void Ifndef(SourceLocation, const Token &name, const MacroDefinition &macro) override {
    onTest(name, macro);
  }
  void Elifdef(SourceLocation, const Token &name, const MacroDefinition &macro) override {
    onTest(name, macro);
  }
  void Elifndef(SourceLocation, const Token &name, const MacroDefinition &macro) override {
    onTest(name, macro);
  }
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;
  void InclusionDirective(SourceLocation where, const Token &, llvm::StringRef name, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    if (file)
      onInclude(where, name, pathOf(*file));
  }

protected:
  virtual void onTest(const Token & /*name*/, const MacroDefinition &) {}
  virtual void onInclude(SourceLocation, llvm::StringRef /*name*/, const std::string & /*path*/) {}

  static llvm::StringRef textOf(const Token &name) { return name.getIdentifierInfo()->getName(); }
  bool isInProject(const Token &name) const {
    return !sources.isInSystemHeader(name.getLocation()) &&
           !sources.isInSystemMacro(name.getLocation());
  }
  /// Empty outside any file.
  std::string pathAt(SourceLocation where) {
    auto file = sources.getFileEntryRefForID(sources.getFileID(sources.getExpansionLoc(where)));
    return file ? pathOf(*file) : "";
  }

  clang::Preprocessor &preprocessor;
  const clang::SourceManager &sources;

private:
  const std::string &pathOf(clang::FileEntryRef file) {
    auto [entry, isNew] = paths.try_emplace(&file.getFileEntry());
    if (isNew)
      entry->second = absolutePath(file.getName());
    return entry->second;
  }

  std::map<const clang::FileEntry *, std::string> paths;
};

void addOnce(Strings &list, llvm::StringRef item) {
  if (!llvm::is_contained(list, item))
    list.push_back(item.str());
}

void forEachIdentifier(const std::string &text, const clang::LangOptions &language,
                       llvm::function_ref<void(llvm::StringRef)> visit) {
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);)
    if (token.is(clang::tok::raw_identifier))
      visit(token.getRawIdentifier());
}

/// `__attribute__((visibility(...)))`, which only the linker heeds.
bool setsVisibility(const clang::MacroInfo &macro) {
  const llvm::ArrayRef<Token> tokens = macro.tokens();
  constexpr size_t NameAt = 3;
  const auto opens = [](const Token &token) { return token.is(clang::tok::l_paren); };
  return llvm::count_if(tokens, opens) == 3 && tokens.size() > NameAt &&
         tokens.front().is(clang::tok::kw___attribute) && tokens.back().is(clang::tok::r_paren) &&
         tokens[NameAt].is(clang::tok::identifier) &&
         tokens[NameAt].getIdentifierInfo()->getName().trim('_') == "visibility";
}

class UndefinedTests : public Watcher {
public:
  UndefinedTests(clang::Preprocessor &preprocessor, Strings &names)
      : Watcher(preprocessor), names(names) {}

private:
  void onTest(const Token &name, const MacroDefinition &macro) override {
    if (!macro && !sources.isInSystemHeader(name.getLocation()))
      addOnce(names, textOf(name));
  }

  Strings &names;
};

class IncludedNames : public Watcher {
public:
  IncludedNames(clang::Preprocessor &preprocessor, std::set<std::string> &names)
      : Watcher(preprocessor), names(names) {}

private:
  void onInclude(SourceLocation where, llvm::StringRef name, const std::string &) override {
    if (sources.isInSystemHeader(where))
      return;
    current = name.str();
    if (!configured.contains(current))
      names.insert(current);
  }
  void onTest(const Token &name, const MacroDefinition &macro) override {
    if (!macro || !sources.isInSystemHeader(name.getLocation()))
      return;
    SourceLocation definition = macro.getMacroInfo()->getDefinitionLoc();
    if (definition.isValid() && !sources.isInSystemHeader(definition) &&
        !pathAt(definition).empty()) {
      configured.insert(current);
      names.erase(current);
    }
  }

  std::set<std::string> &names;
  std::set<std::string> configured;
  std::string current;
};

class Searches : public Watcher {
public:
  Searches(clang::Preprocessor &preprocessor, std::set<std::string> &names)
      : Watcher(preprocessor), names(names) {}

  void InclusionDirective(SourceLocation where, const Token &, llvm::StringRef name, bool isAngled,
                          clang::CharSourceRange, clang::OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind kind) override {
    HasInclude(where, name, isAngled, file, kind);
  }
  void HasInclude(SourceLocation where, llvm::StringRef name, bool isAngled,
                  clang::OptionalFileEntryRef file, clang::SrcMgr::CharacteristicKind) override {
    const bool isBesideIncluder =
        !isAngled && file &&
        absolutePath(file->getName()) ==
            absolutePath(name, llvm::sys::path::parent_path(pathAt(where)));
    if (!isBesideIncluder && !llvm::sys::path::is_absolute(name))
      names.insert(name.str());
  }

private:
  std::set<std::string> &names;
};

class Recorder : public Watcher {
public:
  Recorder(clang::Preprocessor &preprocessor, Hoisted &hoisted)
      : Watcher(preprocessor), hoisted(hoisted) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID, SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile)
      if (std::string path = pathAt(sources.getLocForStartOfFile(file)); !path.empty())
        hoisted.files.try_emplace(path);
  }

  /// `#if MODE` may stand for `#if FAST`, in a file whose own text lacks that name.
  void MacroExpands(const Token &name, const MacroDefinition &macro, clang::SourceRange,
                    const clang::MacroArgs *) override {
    if (!preprocessor.isParsingIfOrElifDirective())
      return;
    for (const Token &token : macro.getMacroInfo()->tokens())
      if (auto file = hoisted.files.find(pathAt(name.getLocation()));
          token.is(clang::tok::identifier) && file != hoisted.files.end())
        addOnce(file->second.testedMacros, textOf(token));
  }

private:
  void onTest(const Token &name, const MacroDefinition &) override {
    if (auto file = hoisted.files.find(pathAt(name.getLocation())); file != hoisted.files.end())
      addOnce(file->second.testedMacros, textOf(name));
  }
  void onInclude(SourceLocation where, llvm::StringRef name, const std::string &path) override {
    if (auto file = hoisted.files.find(pathAt(where)); file != hoisted.files.end())
      addOnce(file->second.includes, path);
    else
      hoisted.paths[name.str()] = path;
  }

  Hoisted &hoisted;
};

class Guard : public Watcher {
public:
  Guard(clang::Preprocessor &preprocessor, Hoisted &hoisted, Conflict &conflict)
      : Watcher(preprocessor), hoisted(hoisted), conflict(conflict) {
    for (const std::string &name : hoisted.projectMacros)
      addProjectMacro(name);
  }

  void MacroDefined(const Token &name, const clang::MacroDirective *) override { onChange(name); }
  void MacroUndefined(const Token &name, const MacroDefinition &,
                      const clang::MacroDirective *) override {
    onChange(name);
  }
  void MacroExpands(const Token &name, const MacroDefinition &macro, clang::SourceRange,
                    const clang::MacroArgs *) override {
    onTest(name, macro);
  }

private:
  bool addProjectMacro(llvm::StringRef name) {
    unjudgedMacros.push_back(name.str());
    return projectMacros.insert(name).second;
  }

  /// Whether the macro now means what it meant to the hoisted files, though the project changed it.
  bool keepsMeaning(llvm::StringRef name) {
    llvm::SmallVector<const clang::MacroDirective *> history; // The latest first.
    for (const clang::MacroDirective *each =
             preprocessor.getLocalMacroDirectiveHistory(preprocessor.getIdentifierInfo(name));
         each; each = each->getPrevious())
      history.push_back(each);
    // `#define return` ... `#undef return`.
    if (history.empty() || !history.front()->isDefined())
      return llvm::all_of(history, [&](const clang::MacroDirective *each) {
        return !pathAt(each->getLocation()).empty() && !isHoisted(*each);
      });
    const clang::MacroInfo &now = *history.front()->getMacroInfo();
    const auto isAlike = [&](const clang::MacroDirective *each) {
      if (!llvm::isa<clang::DefMacroDirective>(each))
        return !isHoisted(*each);
      const clang::MacroInfo &then = *each->getMacroInfo();
      return then.isIdenticalTo(now, preprocessor, true) ||
             (setsVisibility(then) && now.tokens_empty()) ||
             (then.tokens_empty() && setsVisibility(now));
    };
    // A library and its user may both have `#define STRINGIFY(x) #x`.
    return llvm::any_of(history, [&](auto *each) { return isHoisted(*each); }) &&
           llvm::all_of(history, isAlike);
  }

  bool isHoisted(const clang::MacroDirective &directive) {
    return hoisted.files.contains(pathAt(directive.getLocation()));
  }

  /// A project's macro that the file names, as in `#if FAST` or in its code; else empty.
  std::string findMention(const std::string &path) {
    for (const std::string &name : std::exchange(unjudgedMacros, {})) {
      llvm::erase(suspects, name);
      if (llvm::binary_search(hoisted.identifiers, llvm::xxh3_64bits(name)) && !keepsMeaning(name))
        suspects.push_back(name);
    }
    if (suspects.empty())
      return "";
    const std::string text = readFile(path).value_or("");
    std::string found;
    if (llvm::any_of(suspects,
                     [&](const std::string &name) { return llvm::StringRef(text).contains(name); }))
      forEachIdentifier(text, preprocessor.getLangOpts(), [&](llvm::StringRef word) {
        if (llvm::is_contained(suspects, word))
          found = word;
      });
    return found;
  }

  void onChange(const Token &name) {
    if (isInProject(name) && addProjectMacro(textOf(name)))
      hoisted.projectMacros.push_back(textOf(name).str());
  }

  /// The project must not see a macro before it includes a header that defines it.
  void onTest(const Token &name, const MacroDefinition &macro) override {
    if (!macro || inPlace.contains(name.getIdentifierInfo()) || !conflict.cause.empty() ||
        !isInProject(name))
      return;
    if (isInPlace(*name.getIdentifierInfo()))
      inPlace.insert(name.getIdentifierInfo());
    else
      conflict = {textOf(name).str(), pathAt(macro.getMacroInfo()->getDefinitionLoc())};
  }

  bool isInPlace(const clang::IdentifierInfo &name) {
    for (const clang::MacroDirective *directive = preprocessor.getLocalMacroDirectiveHistory(&name);
         directive; directive = directive->getPrevious()) {
      if (directive->getLocation().isInvalid())
        return true;
      auto file = hoisted.files.find(pathAt(directive->getLocation()));
      if (file == hoisted.files.end() || file->second.isReached)
        return true;
    }
    return false;
  }

  void onInclude(SourceLocation, llvm::StringRef, const std::string &path) override { reach(path); }

  /// Nor must a header miss a macro that the project sets before it includes that header.
  void reach(const std::string &path) {
    auto file = hoisted.files.find(path);
    if (file == hoisted.files.end() || std::exchange(file->second.isReached, true) ||
        !conflict.cause.empty())
      return;
    const Strings &tested = file->second.testedMacros;
    const auto changed = llvm::find_if(
        tested, [&](const std::string &name) { return projectMacros.contains(name); });
    conflict = {file->second.hasErrors    ? path
                : changed != tested.end() ? *changed
                                          : findMention(path),
                path};
    for (const std::string &included : file->second.includes)
      reach(included);
  }

  Hoisted &hoisted;
  Conflict &conflict;
  llvm::StringSet<> projectMacros;
  Strings unjudgedMacros;
  Strings suspects; ///< The project's macros that some hoisted file names.
  llvm::DenseSet<const clang::IdentifierInfo *> inPlace;
};

} // namespace

Strings namesLeadingTo(const std::string &file, const Hoisted &hoisted) {
  llvm::StringMap<Strings> includers;
  for (const auto &[path, includer] : hoisted.files)
    for (const std::string &included : includer.includes)
      includers[included].push_back(path);
  llvm::StringSet<> leading;
  for (Strings open{file}; !open.empty();) {
    const std::string path = std::move(open.back());
    open.pop_back();
    if (leading.insert(path).second)
      llvm::append_range(open, includers[path]);
  }
  Strings names;
  for (const auto &[name, path] : hoisted.paths)
    if (leading.contains(path))
      names.push_back(name);
  return names;
}

std::unique_ptr<clang::PPCallbacks> recordHoisting(clang::Preprocessor &preprocessor,
                                                   Hoisted &hoisted) {
  return std::make_unique<Recorder>(preprocessor, hoisted);
}

std::vector<uint64_t> identifiersOf(const clang::Preprocessor &preprocessor) {
  std::vector<uint64_t> hashes;
  for (const auto &entry : preprocessor.getIdentifierTable())
    hashes.push_back(llvm::xxh3_64bits(entry.getKey()));
  llvm::sort(hashes);
  return hashes;
}

std::unique_ptr<clang::PPCallbacks> guardHoisting(clang::Preprocessor &preprocessor,
                                                  Hoisted &hoisted, Conflict &conflict) {
  return std::make_unique<Guard>(preprocessor, hoisted, conflict);
}

std::unique_ptr<clang::PPCallbacks> recordIncludes(clang::Preprocessor &preprocessor,
                                                   std::set<std::string> &names) {
  return std::make_unique<IncludedNames>(preprocessor, names);
}

std::unique_ptr<clang::PPCallbacks> recordSearches(clang::Preprocessor &preprocessor,
                                                   std::set<std::string> &names) {
  return std::make_unique<Searches>(preprocessor, names);
}

std::unique_ptr<clang::PPCallbacks> recordUndefinedTests(clang::Preprocessor &preprocessor,
                                                         Strings &names) {
  return std::make_unique<UndefinedTests>(preprocessor, names);
}

} // namespace streamtidy::driver
