// The files that are compiled into the program, so that it works wherever it is copied.

#pragma once

#include "driver/Support.h"

#include <llvm/ADT/ArrayRef.h>

namespace streamtidy::driver {

struct EmbeddedFile {
  llvm::StringRef name;
  llvm::StringRef text;
};

/// The contents of `checker/driver/include`.
llvm::ArrayRef<EmbeddedFile> supportHeaders();

/// Where the command's own parser sees the support headers. No such folder exists on disk.
inline constexpr llvm::StringLiteral BuiltinHeaderDirectory = "/streamtidy-builtin";

/// Writes the support headers for a parser that reads from disk. Equal files are left alone.
llvm::Error writeSupportHeaders(llvm::StringRef directory);

/// The page of a check, in Markdown; empty when there is none.
llvm::StringRef checkPage(llvm::StringRef check);

} // namespace streamtidy::driver
