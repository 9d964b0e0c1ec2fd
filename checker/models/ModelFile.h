// One YAML file of models, and its reader.

#pragma once

#include "models/Effect.h"
#include "models/Names.h"

#include <llvm/Support/MemoryBufferRef.h>

#include <optional>

namespace streamtidy::models {

/// A name in which `*` stands for any text. Unlike in a glob, `operator[]` means itself.
bool matchesPattern(llvm::StringRef pattern, llvm::StringRef name);

struct PythonParameter {
  /// What the argument is taken as. docs/python.md describes them.
  enum class Role : uint8_t {
    Any,
    Array,
    Flag,
    Number,
    Device,
    Stream,
    BlockingStream,
    Event,
    Handle,
    NonZeroHandle
  };

  std::string name; ///< With a star if it takes the rest.
  Role role = Role::Any;
  std::optional<Expression> fallback; ///< For an argument that is left out or None.
};

struct FunctionModel {
  std::vector<std::string> names;
  /// Patterns for the declared parameters' types; a last `...` takes any more.
  std::optional<std::vector<std::string>> parameters;
  /// Patterns for the class of a member function, with its template arguments; empty for any.
  std::vector<std::string> classes;
  /// Patterns for the type that it returns; empty for any.
  std::vector<std::string> results;
  /// Patterns for the end of the path of the file that declares the function; empty for any.
  std::vector<std::string> headers;
  /// Whether a body in the project's own code is used instead.
  bool onlyIfUnseen = false;
  /// It is for Python if it has one.
  std::optional<std::vector<PythonParameter>> signature;
  std::vector<std::string> returns; ///< The Python classes of its result.
  std::vector<Effect> effects;
  std::string position; ///< `file:line:column`.

  bool has(Effect::Kind kind) const;
};

/// A function that has no model is looked up again with `from` at its start replaced by `to`.
struct Rename {
  std::string from;
  std::string to;
};

enum class TypeRole : uint8_t {
  Stream,         ///< The record that a stream handle points to.
  StreamWrapper,  ///< A class that keeps a stream handle in its first word.
  PointerWrapper, ///< A class that keeps a pointer to data in its first word.
  Address,        ///< A typedef of an integer that holds an address.
  Element,        ///< A record that arrays of data are made of, as opposed to a descriptor.
  StreamHolder,   ///< A context or handle that holds its caller's stream.
  Tensor,         ///< A function that takes one runs under a framework's current stream.
};

struct ModelFile {
  static constexpr int Version = 1;

  std::vector<FunctionModel> functions;
  std::vector<Rename> renames;
  std::vector<std::pair<TypeRole, std::string>> types;
  std::vector<RoleWords> names;

  /// An error reads `file:line:column: cause`.
  static llvm::Expected<ModelFile> read(llvm::MemoryBufferRef text);
};

} // namespace streamtidy::models
