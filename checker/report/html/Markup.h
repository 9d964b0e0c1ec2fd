// The one way in which users' text gets into the page.

#pragma once

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace streamtidy::report {

/// Safe between tags, and in a quoted attribute.
inline std::string escaped(llvm::StringRef text) {
  std::string result;
  llvm::raw_string_ostream os(result);
  llvm::printHTMLEscaped(llvm::json::fixUTF8(text), os);
  return result;
}

} // namespace streamtidy::report
