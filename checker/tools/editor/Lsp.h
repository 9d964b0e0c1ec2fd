// Findings in the terms of the Language Server Protocol.

#pragma once

#include "report/Sources.h"

#include <llvm/Support/JSON.h>

namespace streamtidy::editor {

namespace json = llvm::json;

/// What the editor and clangd have agreed to count columns in.
enum class Encoding : uint8_t { Utf8, Utf16, Utf32 };

/// Empty unless it names a file.
std::string pathOfUri(llvm::StringRef uri);

/// A diagnostic, whose `data` lists the `title` and `edits` of each fix. A finding in a header
/// stands at its first note in the open file, and is left out if it has none.
std::optional<json::Object> toDiagnostic(const Finding &finding, bool isError,
                                         report::Sources &sources,
                                         const clang::SourceManager &manager, Encoding encoding);

/// One warning, at the top of the file, that it was not checked.
json::Array notAnalysed(llvm::StringRef cause);

} // namespace streamtidy::editor
