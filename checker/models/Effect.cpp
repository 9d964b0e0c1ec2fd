// How effects and their keys are spelled in YAML.

#include "models/Effect.h"

namespace streamtidy::models {

llvm::StringRef spelling(Key key) {
  static constexpr llvm::StringLiteral Names[] = {
      "out",        "target",         "as",
      "memory",     "inputs",         "outputs",
      "scalars",    "release",        "when",
      "value",      "handle",         "pointer",
      "stream",     "for-stream",     "event",
      "device",     "non-blocking",   "to",
      "from",       "bytes",          "to-pitch",
      "from-pitch", "rows",           "count",
      "direction",  "blocking",       "external",
      "signal",     "grouped",        "reads",
      "writes",     "by-type",        "scalars-on-device",
      "cached",     "function",       "grid",
      "block",      "argument-array", "first-argument",
      "data",       "mode",           "graph",
      "format",     "names",          "major",
      "minor",      "minors",         "always"};
  static_assert(std::size(Names) == static_cast<size_t>(Key::Always) + 1);
  return Names[static_cast<size_t>(key)];
}

const Expression *Effect::find(Key key) const {
  for (const Operand &operand : operands)
    if (operand.key == key)
      return &operand.expression;
  return nullptr;
}

llvm::StringRef Effect::word(Key key) const {
  const Expression *expression = find(key);
  return expression ? llvm::StringRef(expression->name) : "";
}

llvm::ArrayRef<EffectSchema> effectSchemas() {
  using enum Key;
  using Kind = Effect::Kind;
  static const EffectSchema Schemas[] = {
      {"set", Kind::Set, {Target, Value}, {}},
      {"keep", Kind::Keep, {Value}, {}},
      {"unseen", Kind::Unseen, {}, {}},
      {"host-access", Kind::HostAccess, {}, {Reads, Writes}},
      {"host-copy", Kind::HostCopy, {To, From, Bytes}, {}},
      {"host-fill", Kind::HostFill, {To, Value, Bytes}, {}},

      {"create", Kind::Create, {Out, As}, {Release, NonBlocking, Handle}},
      {"release", Kind::Release, {Handle}, {}},
      {"allocate", Kind::Allocate, {Out, Memory}, {Bytes, Stream, Release, Cached}},
      {"free", Kind::Free, {Pointer}, {Stream, Cached}},
      {"free-host", Kind::FreeHost, {Pointer}, {Blocking}},
      {"pin", Kind::Pin, {Pointer}, {Release}},
      {"unpin", Kind::Unpin, {Pointer}, {}},
      {"set-device", Kind::SetDevice, {}, {Device}},
      {"last-error", Kind::LastError, {}, {}},

      {"enqueue",
       Kind::Enqueue,
       {Stream},
       {Reads, Writes, Inputs, Outputs, ByType, Scalars, ScalarsOnDevice, Grouped}},
      {"copy",
       Kind::Copy,
       {To, From},
       {Bytes, Stream, Direction, Blocking, ToPitch, FromPitch, Rows}},
      {"copy-batch", Kind::CopyBatch, {To, From, Bytes, Count, Stream}, {Always}},
      {"fill", Kind::Fill, {To}, {Bytes, Stream, Blocking, ToPitch, Rows}},
      {"launch", Kind::Launch, {Function, Stream}, {Grid, Block, ArgumentArray, FirstArgument}},
      {"host-function", Kind::HostFunction, {Stream, Function, Data}, {}},
      {"graph-launch", Kind::GraphLaunch, {Stream, Graph, Handle}, {}},
      {"group-start", Kind::GroupStart, {}, {}},
      {"group-end", Kind::GroupEnd, {}, {}},

      {"record", Kind::Record, {Event, Stream}, {External}},
      {"wait", Kind::Wait, {Stream}, {Event, ForStream, Signal, External}},
      {"host-wait", Kind::HostWait, {}, {Stream, Event, Always}},
      {"query", Kind::Query, {}, {Stream, Event, Always}},
      {"read-flags", Kind::ReadFlags, {Stream, Out}, {}},
      {"use-on-stream", Kind::UseOnStream, {Pointer, Stream}, {}},

      {"begin-capture", Kind::BeginCapture, {Stream}, {Mode}},
      {"end-capture", Kind::EndCapture, {Stream}, {Out, Release}},
      {"capture-status", Kind::CaptureStatus, {Stream, Out}, {}},
      {"exchange-capture-mode", Kind::ExchangeCaptureMode, {Target}, {}},
      {"unsafe-in-capture", Kind::UnsafeInCapture, {}, {Stream, Event, Always}},
      {"during-capture", Kind::DuringCapture, {}, {Stream, Mode}},
      {"begin-node", Kind::BeginNode, {Out}, {}},
      {"end-node", Kind::EndNode, {Stream, Graph}, {}},
      {"change-graph", Kind::ChangeGraph, {}, {Graph}},

      {"parse", Kind::Parse, {Value}, {}},
      {"parse-arguments", Kind::ParseArguments, {FirstArgument}, {Format, Names}},
      {"test-truth", Kind::TestTruth, {Value}, {}},
      {"bind", Kind::Bind, {}, {}},
      {"keyword", Kind::Keyword, {Value}, {}},

      {"thread-index", Kind::ThreadIndex, {Value}, {}},
      {"atomic", Kind::Atomic, {Pointer, Bytes}, {}},

      {"version", Kind::Version, {Out, As}, {Major, Minor, Minors}},
      {"version-text", Kind::VersionText, {}, {}},
      {"parse-number", Kind::ParseNumber, {Out}, {}},
      {"report", Kind::Report, {}, {}},
  };
  return Schemas;
}

} // namespace streamtidy::models
