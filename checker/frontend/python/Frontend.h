// Lowers a Python file, with what it needs of the project's other files, to the IR.

#pragma once

#include "ir/Module.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <functional>

namespace streamtidy::frontend::python {

/// Why an identifier makes the code around it worth a look.
enum Interest : uint16_t {
  Order = 1,      ///< It is about events, graphs, or work that does not block.
  Version = 2,    ///< It gives a version.
  Library = 4,    ///< It names a package that has models, and whose own sources are never read.
  Hook = 8,       ///< A library calls the method of this name.
  Zero = 16,      ///< It names the stream whose handle is 0.
  Ordinal = 32,   ///< It gives a device's number.
  Placement = 64, ///< As a callee or a keyword, it takes a device.
  Tested = 128,   ///< Its truth may be that of a device's number. A scan counts it only in a test.
  Stream = 256,   ///< It may name a stream. A scan counts it only where something is done with it.
  Wait = 512,     ///< It waits for the device, so an imported function that has it is read.
  Block = 1024,   ///< A scan counts it as a Stream after `with`, and nowhere else.
};
using Interests = uint16_t;

struct Environment {
  std::function<std::optional<std::string>(const std::string &path)> read;
  std::function<bool(const std::string &path)> exists;
  std::function<Interests(llvm::StringRef identifier)> interestOf;
};

/// The interests of all words in the text. Much quicker than a parse.
Interests scanInterests(llvm::StringRef source,
                        llvm::function_ref<Interests(llvm::StringRef)> interestOf);
/// False if the words of a file show that nothing in it would be run.
bool mayMatter(llvm::StringRef source, llvm::function_ref<Interests(llvm::StringRef)> interestOf);

struct Lowered {
  /// Its external functions are those of the file that are worth running. A private one has a
  /// caller there.
  ir::Module module;
  ir::Location syntaxError; ///< The first.
};

/// `path` is absolute.
Lowered lower(const std::string &path, std::string source, const Environment &environment);

} // namespace streamtidy::frontend::python
