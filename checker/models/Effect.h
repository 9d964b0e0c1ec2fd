// The closed set of things that a call can mean. docs/models.md describes each with its keys.

#pragma once

#include "models/Expression.h"

#include <llvm/ADT/ArrayRef.h>

namespace streamtidy::models {

enum class Key : uint8_t {
  // Places that the effect assigns.
  Out,
  Target,
  // Words.
  As,
  Memory,
  Inputs,
  Outputs,
  Scalars,
  Release,
  // Values.
  When,
  Value,
  Handle,
  Pointer,
  Stream,
  ForStream,
  Event,
  Device,
  NonBlocking,
  To,
  From,
  Bytes,
  ToPitch,
  FromPitch,
  Rows,
  Count,
  Direction,
  Blocking,
  External,
  Signal,
  Grouped,
  Reads,
  Writes,
  ByType,
  ScalarsOnDevice,
  Cached,
  Function,
  Grid,
  Block,
  ArgumentArray,
  FirstArgument,
  Data,
  Mode,
  Graph,
  Format,
  Names,
  Major,
  Minor,
  Minors,
  Always,
};

inline bool isPlace(Key key) { return key <= Key::Target; }
inline bool isWord(Key key) { return key >= Key::As && key <= Key::Release; }
inline bool isList(Key key) {
  return key == Key::Reads || key == Key::Writes || (key >= Key::Inputs && key <= Key::Scalars);
}
llvm::StringRef spelling(Key key);

struct Effect {
  enum class Kind : uint8_t {
    // Values and the host's memory.
    Set,
    Keep,
    Unseen,
    HostAccess,
    HostCopy,
    HostFill,
    // Resources.
    Create,
    Release,
    Allocate,
    Free,
    FreeHost,
    Pin,
    Unpin,
    SetDevice,
    LastError,
    // Work.
    Enqueue,
    Copy,
    CopyBatch,
    Fill,
    Launch,
    HostFunction,
    GraphLaunch,
    GroupStart,
    GroupEnd,
    // Order.
    Record,
    Wait,
    HostWait,
    Query,
    ReadFlags,
    UseOnStream,
    // Capture.
    BeginCapture,
    EndCapture,
    CaptureStatus,
    ExchangeCaptureMode,
    UnsafeInCapture,
    DuringCapture,
    BeginNode,
    EndNode,
    ChangeGraph,
    // Values from outside.
    Parse,
    ParseArguments,
    TestTruth,
    Bind,
    Keyword,
    // Device code.
    ThreadIndex,
    Atomic,
    // Remarks: they tell a check what a call is for, and leave what it does to its body or model.
    Version,
    VersionText,
    ParseNumber,
    Report,
  };

  struct Operand {
    Key key;
    Expression expression; ///< A word is kept as its `name`.
  };

  Kind kind = Kind::Set;
  std::vector<Operand> operands; ///< A list repeats its key.

  bool isRemark() const { return kind >= Kind::Version && kind <= Kind::Report; }
  const Expression *find(Key key) const;
  llvm::StringRef word(Key key) const;
};

struct EffectSchema {
  llvm::StringLiteral name;
  Effect::Kind kind;
  std::vector<Key> required;
  std::vector<Key> optional; ///< Besides `when`, which every effect takes.
};

llvm::ArrayRef<EffectSchema> effectSchemas();

} // namespace streamtidy::models
