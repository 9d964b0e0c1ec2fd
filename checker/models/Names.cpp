// Matches whole words of camelCase and snake_case names.

#include "models/Names.h"

#include "models/ModelFile.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace streamtidy::models {
namespace {

/// Whether a word starts or ends before this character. `HTTPServer2` is `HTTP` and `Server`.
bool isBoundary(llvm::StringRef name, size_t index) {
  if (index == 0 || index == name.size() || !llvm::isAlpha(name[index - 1]) ||
      !llvm::isAlpha(name[index]))
    return true;
  return llvm::isUpper(name[index]) &&
         (llvm::isLower(name[index - 1]) ||
          (index + 1 < name.size() && llvm::isLower(name[index + 1])));
}

bool matchesAt(llvm::StringRef name, size_t index, llvm::StringRef entry) {
  if (entry.consume_front("="))
    return index == 0 && matchesPattern(entry, name);
  const bool isStem = entry.consume_back("*");
  const size_t start = index;
  for (const char letter : entry) {
    if (index > start && index < name.size() && name[index] == '_')
      ++index;
    if (index == name.size() || llvm::toLower(name[index]) != letter)
      return false;
    ++index;
  }
  return isStem || isBoundary(name, index);
}

} // namespace

llvm::Error Names::add(const RoleWords &given, bool isBuiltin) {
  const auto fail = [&](const llvm::Twine &cause) {
    return llvm::createStringError(given.position + ": " + cause);
  };
  if (!isBuiltin && !byRole.contains(given.role)) {
    auto roles = llvm::to_vector(byRole.keys());
    llvm::sort(roles);
    return fail("unknown role '" + given.role + "'; expected one of: " + llvm::join(roles, ", "));
  }
  std::vector<std::string> &words = byRole[given.role];
  for (const llvm::StringRef written : given.words) {
    std::string word = written.ltrim('!').str();
    const bool isWholeName = word.starts_with('=');
    if (!isWholeName) {
      word = llvm::StringRef(word).lower();
      llvm::erase(word, '_');
    }
    const llvm::StringRef letters = llvm::StringRef(word).drop_back(word.ends_with('*'));
    if (!isWholeName && (letters.empty() || !llvm::all_of(letters, llvm::isAlnum)))
      return fail("'" + written + "' is not a word; write letters, and at most a last '*'");
    if (!written.starts_with("!"))
      words.push_back(std::move(word));
    else if (std::erase(words, word) == 0)
      return fail("'" + given.role + "' has no word '" + word +
                  "'; it has: " + llvm::join(words, ", "));
  }
  return llvm::Error::success();
}

bool Names::has(llvm::StringRef name, llvm::StringRef role) const {
  const auto words = byRole.find(role);
  if (words == byRole.end())
    llvm::report_fatal_error("names.yaml has no role '" + role + "'");
  for (size_t index = 0; index < name.size(); ++index)
    if (isBoundary(name, index) && llvm::any_of(words->second, [&](llvm::StringRef entry) {
          return matchesAt(name, index, entry);
        }))
      return true;
  return false;
}

} // namespace streamtidy::models
