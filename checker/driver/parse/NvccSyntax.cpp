// Gets Clang through spellings that only nvcc accepts.

#include "driver/parse/NvccSyntax.h"

#include "driver/parse/ExecutionSpaces.h"

#include <clang/Basic/Cuda.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace streamtidy::driver {
namespace {

namespace tok = clang::tok;
using clang::Token;

/// Whether white space parts a pair of these brackets from a third.
bool hasPartedBracket(llvm::StringRef text, llvm::StringRef pair) {
  for (size_t at = text.find(pair); at != llvm::StringRef::npos; at = text.find(pair, at + 2)) {
    const llvm::StringRef rest = text.substr(at + 2);
    if (!rest.starts_with(pair.take_front()) && rest.ltrim().starts_with(pair.take_front()))
      return true;
  }
  return false;
}

int nestingOf(const Token &token) {
  return token.isOneOf(tok::l_paren, tok::l_brace, tok::l_square) -
         token.isOneOf(tok::r_paren, tok::r_brace, tok::r_square);
}

class TokenWatcher {
public:
  TokenWatcher(clang::Sema &sema, Repairs repairs)
      : sema(sema), preprocessor(sema.getPreprocessor()), repairs(std::move(repairs)) {}

  void operator()(const Token &seen) {
    // The watcher is shown the very token that the parser gets.
    Token &token = const_cast<Token &>(seen);
    const tok::TokenKind kind = token.getKind();
    const bool isAttribute =
        inAttribute > 0 || (kind == tok::kw___attribute && operatorTokensLeft == 0);
    if (kind == tok::eof)
      stopMergingSpaces(sema);
    else if (isAttribute)
      bracketAttribute(token);
    else if (const Repairs::Keyword *keyword = keywordOf(token))
      addKeyword(token, *keyword);
    else if (kind == tok::lesslessless && last == tok::kw_operator)
      splitShift(token);
    else if (kind == tok::kw_this && constantNesting > 0 &&
             textAfter(token).ltrim().starts_with("->"))
      nameClass(token);
    else if (kind == tok::arrow && std::exchange(namesClass, false))
      replace(token, {respelled(token, tok::coloncolon)});
    else if ((kind == tok::identifier || kind == tok::kw_operator) && namesMember() &&
             startsTemplateCall(token))
      putBefore(token, "template");
    else if (kind == tok::lesslessless || isInLaunch)
      followLaunch(token);
    if (!isAttribute)
      advance(kind);
  }

private:
  void advance(tok::TokenKind kind) {
    if (kind == tok::kw_operator)
      operatorTokensLeft = 1;
    else if (last == tok::kw_operator && !tok::getPunctuatorSpelling(kind))
      operatorTokensLeft = -1;
    else if (operatorTokensLeft >= 0 &&
             (last != tok::kw_operator || (kind != tok::l_paren && kind != tok::l_square)))
      --operatorTokensLeft;
    if (constantNesting > 0 || last == tok::kw_static_assert ||
        (last == tok::kw_constexpr && beforeLast == tok::kw_if))
      constantNesting += (kind == tok::l_paren) - (kind == tok::r_paren);
    beforeLast = std::exchange(last, kind);
  }

  const Repairs::Keyword *keywordOf(const Token &token) const {
    if (repairs.keywords.empty() || token.isNot(tok::identifier))
      return nullptr;
    const clang::SourceManager &sources = preprocessor.getSourceManager();
    const clang::SourceLocation where = sources.getSpellingLoc(token.getLocation());
    const auto files = repairs.keywords.find(sources.getFileOffset(where));
    if (files == repairs.keywords.end())
      return nullptr;
    const auto found = files->second.find(sources.getFilename(where).str());
    return found == files->second.end() ? nullptr : &found->second;
  }

  void addKeyword(Token &name, Repairs::Keyword keyword) {
    if (keyword == Repairs::Keyword::Typename)
      putBefore(name, "typename");
    else if (keyword == Repairs::Keyword::Host)
      replace(name, {name, respelled(name, tok::l_square), respelled(name, tok::l_square),
                     respelled(name, "host"), respelled(name, tok::r_square),
                     respelled(name, tok::r_square)});
    else if (startsTemplateCall(name))
      replace(name, {respelled(name, "this"), respelled(name, tok::arrow),
                     respelled(name, "template"), name});
    else
      replace(name, {respelled(name, "this"), respelled(name, tok::arrow), name});
  }

  void followLaunch(Token &token) {
    const bool isBracedSize = startsArgument && token.is(tok::l_brace);
    nesting = token.is(tok::lesslessless) ? 0 : nesting + nestingOf(token);
    startsArgument = nesting == 0 && token.isOneOf(tok::lesslessless, tok::comma);
    isInLaunch = !token.isOneOf(tok::greatergreatergreater, tok::semi);
    if (isBracedSize)
      putBefore(token, "dim3");
  }

  bool namesMember() const {
    return last == tok::period || last == tok::arrow ||
           (last == tok::coloncolon && beforeLast == tok::greater &&
            sema.CurContext->isDependentContext());
  }

  /// Whether `<...>(` follows. nvcc reads that as two comparisons in a template, and as a call when
  /// it reads the template's tokens again for an instance.
  bool startsTemplateCall(const Token &name) const {
    llvm::StringRef rest = textAfter(name);
    if (name.is(tok::kw_operator) && !rest.consume_front("()"))
      return false;
    if (!rest.ltrim().starts_with("<"))
      return false;
    clang::Lexer lexer({}, preprocessor.getLangOpts(), rest.begin(), rest.begin(), rest.end());
    int angles = 0;
    int parentheses = 0;
    Token next;
    do {
      lexer.LexFromRawLexer(next);
      parentheses += nestingOf(next);
      if (parentheses < 0 || next.isOneOf(tok::eof, tok::semi, tok::hash))
        return false;
      if (parentheses > 0)
        continue;
      // As in `pick(box.low < x, y > (z))`.
      if (next.isOneOf(tok::ampamp, tok::pipepipe, tok::question, tok::lessless) ||
          (next.is(tok::comma) && !rest.starts_with("<")))
        return false;
      if (next.isOneOf(tok::greater, tok::greatergreater, tok::greatergreatergreater))
        angles -= static_cast<int>(next.getLength());
      angles += next.is(tok::less);
    } while (angles > 0);
    const bool isClosed =
        angles == 0 && next.isOneOf(tok::greater, tok::greatergreater, tok::greatergreatergreater);
    lexer.LexFromRawLexer(next);
    return isClosed && next.is(tok::l_paren);
  }

  llvm::StringRef textAfter(const Token &token) const {
    const clang::SourceManager &sources = preprocessor.getSourceManager();
    const auto [file, offset] = sources.getDecomposedSpellingLoc(token.getLocation());
    return sources.getBufferData(file).substr(offset + token.getLength());
  }

  static Token respelled(Token token, tok::TokenKind kind) {
    token.setKind(kind);
    token.setIdentifierInfo(nullptr);
    return token;
  }

  Token respelled(Token token, llvm::StringRef word) const {
    clang::IdentifierInfo *name = preprocessor.getIdentifierInfo(word);
    token.setKind(name->getTokenID());
    token.setIdentifierInfo(name);
    return token;
  }

  void putBefore(Token &token, llvm::StringRef word) {
    replace(token, {respelled(token, word), token});
  }

  /// `if constexpr (this->isSorted)` names a static member, but to Clang `this` is no constant.
  void nameClass(Token &self) {
    namesClass = true;
    replace(self, {respelled(self, "__streamtidy_pointee"), respelled(self, tok::less),
                   respelled(self, "decltype"), respelled(self, tok::l_paren), self,
                   respelled(self, tok::r_paren), respelled(self, tok::greater)});
  }

  /// In `operator() __device__(int)`, Clang takes only `[[, device]]` for
  /// `__attribute__((device))`.
  void bracketAttribute(Token &token) {
    constexpr tok::TokenKind Opening[] = {tok::l_square, tok::l_square, tok::comma};
    if (inAttribute < std::size(Opening)) {
      replace(token, {respelled(token, Opening[inAttribute++])});
    } else if (token.is(tok::r_paren)) {
      replace(token, {respelled(token, tok::r_square)});
      inAttribute = inAttribute == std::size(Opening) ? inAttribute + 1 : 0;
    }
  }

  void splitShift(Token &token) {
    Token bracket = respelled(token, tok::less);
    bracket.setLocation(token.getLocation().getLocWithOffset(2));
    replace(token, {respelled(token, tok::lessless), bracket});
  }

  void replace(Token &token, llvm::ArrayRef<Token> tokens) {
    // While the parser is trying one reading, it keeps a copy for the next.
    if (preprocessor.isBacktrackEnabled() && preprocessor.IsPreviousCachedToken(token))
      preprocessor.ReplacePreviousCachedToken(tokens.front());
    token = tokens.consume_front();
    if (tokens.empty())
      return;
    auto rest = std::make_unique<Token[]>(tokens.size());
    llvm::copy(tokens, rest.get());
    preprocessor.EnterTokenStream(std::move(rest), tokens.size(), /*DisableMacroExpansion=*/true,
                                  /*IsReinject=*/true);
  }

  clang::Sema &sema;
  clang::Preprocessor &preprocessor;
  Repairs repairs;
  tok::TokenKind last = tok::unknown;
  tok::TokenKind beforeLast = tok::unknown;
  bool isInLaunch = false;
  bool startsArgument = false;
  int nesting = 0;
  int constantNesting = 0; ///< Of parentheses, in the condition of an `if constexpr` or assertion.
  bool namesClass = false;
  int operatorTokensLeft = -1; ///< Of an operator's name; negative elsewhere.
  size_t inAttribute = 0;      ///< How many of its brackets have been seen.
};

} // namespace

std::optional<std::string> joinLaunchBrackets(llvm::StringRef text) {
  if (!hasPartedBracket(text, "<<") && !(text.contains("<<<") && hasPartedBracket(text, ">>")))
    return std::nullopt;
  std::string joined = text.str();
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.CUDA = true;
  language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text.begin(), text.begin(), text.end());
  bool isInLaunch = false;
  bool followsOperator = false;
  for (Token token; lexer.LexFromRawLexer(token), token.isNot(tok::eof);) {
    const size_t end = lexer.getBufferLocation() - text.begin();
    const size_t next = std::min(text.find_first_not_of(" \t\r\n", end), text.size());
    const bool opens = token.is(tok::lessless) && !followsOperator && joined[next] == '<';
    const bool closes = token.is(tok::greatergreater) && isInLaunch && joined[next] == '>' &&
                        text.substr(next + 1).ltrim(" \t\r\n\\").starts_with("(");
    if (opens || closes)
      std::rotate(&joined[end], &joined[next], &joined[next + 1]);
    isInLaunch = (isInLaunch || opens || token.is(tok::lesslessless)) && token.isNot(tok::semi);
    followsOperator = token.is(tok::raw_identifier) && token.getRawIdentifier() == "operator";
  }
  return joined;
}

void Repairs::learnFrom(const clang::Diagnostic &error) {
  namespace diag = clang::diag;
  const unsigned id = error.getID();
  relaxesConstants |= id == diag::err_constexpr_local_var_non_literal_type ||
                      id == diag::err_constexpr_var_requires_const_init ||
                      id == diag::err_expr_not_cce;
  Keyword missing = Keyword::Typename;
  constexpr unsigned CalleeSpace = 3;
  if (id == diag::err_found_in_dependent_base)
    missing = Keyword::This;
  else if (id == diag::note_ovl_candidate_bad_target &&
           error.getRawArg(CalleeSpace) == static_cast<unsigned>(clang::CUDAFunctionTarget::Device))
    missing = Keyword::Host;
  else if (id != diag::err_typename_missing)
    return;
  const clang::SourceManager &sources = error.getSourceManager();
  const clang::SourceLocation where = sources.getSpellingLoc(error.getLocation());
  changesPrecompiled |= sources.isLoadedSourceLocation(where);
  keywords[sources.getFileOffset(where)][sources.getFilename(where).str()] = missing;
}

void acceptNvccDialect(clang::Sema &sema, const Repairs &repairs) {
  if (!sema.getLangOpts().CUDA)
    return;
  // The macros are set by now, so headers still see the standard that was asked for.
  if (repairs.relaxesConstants)
    const_cast<clang::LangOptions &>(sema.getLangOpts()).CPlusPlus23 = true;
  startMergingSpaces(sema);
  sema.getPreprocessor().setTokenWatcher(TokenWatcher(sema, repairs));
}

} // namespace streamtidy::driver
