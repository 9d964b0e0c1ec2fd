// Everything that the engine knows on one path, or on several paths that were merged.
//
// Merging loses nothing that a finding needs. Each merge makes a choice; a value that differs
// becomes a Select on it, and work or a resource that only one side has carries it in its guard.

#pragma once

#include "engine/Footprint.h"
#include "engine/Memory.h"
#include "models/Effect.h"

namespace streamtidy::engine {

struct Literal {
  Value choice;
  bool side = false;
  bool operator==(const Literal &) const = default;
};

/// The sides of earlier merges on which something is the case.
using Guard = llvm::SmallVector<Literal, 2>;

/// What each side of a merge knew and the merged state does not; indexed by Literal::side.
struct Choice {
  std::array<std::vector<Fact>, 2> facts;
  std::array<std::vector<Value>, 2> openChoices;
};

enum class StatusKind : uint8_t { Plain, Release, Query, LastError };

enum class Mode : uint8_t { None, Read, Write, Atomic, Allocate, Free };

/// A call that enqueues work, or an access by the host.
struct Operation {
  Site site;
  std::optional<Value> stream; ///< Its timeline; absent for the host.
  llvm::StringRef streamText;  ///< As written at the call; empty when the call names none.
};

/// Where a buffer stands in the launch of a kernel whose body is unseen.
struct GuessedWrite {
  Value kernel;
  uint32_t argument = 0;
  uint64_t allBuffers = 0; ///< A hash of all the launch's pointers that may be written.

  /// Launches that keep one argument and vary another work on parts, and share an input.
  bool isSharedInput(const GuessedWrite &other) const {
    return kernel != Value{} && kernel == other.kernel && argument == other.argument &&
           allBuffers != other.allBuffers;
  }
};

/// The tests on data that decide which of a kernel's threads make an access.
struct Selection {
  Value kernel;
  uint64_t tests = 0; ///< A hash.

  bool picksOtherElements(const Selection &other) const {
    return kernel == other.kernel && tests != other.tests;
  }
};

/// One buffer that an operation touches.
struct Touch {
  Footprint footprint;
  Mode mode = Mode::None;
  llvm::StringRef text; ///< The buffer as written at the call, if it is.
  /// The memory may be pageable, and then the driver is done with it when the call returns.
  bool mayBeStaged = false;
  Guard guard;
  bool isSignal = false; ///< Volatile: the kernel talks to others while it runs.
  GuessedWrite guess;
  std::optional<Selection> selection;
  bool isPresumed = false; ///< A read that stands for whatever a kernel that was not run does.
  Site capturedAt;         ///< For a graph launch: the call that put this work into the graph.
};

/// A touch by an operation. With Mode::None it only marks that the operation is under way.
struct Use : Operation, Touch {
  uint32_t serial = 0;
  std::optional<Value> capture; ///< The capture that holds the work instead of running it.
  bool signalsHost = false;     ///< A host function that may wake a waiting thread.
};

/// The last synchronization that came close to covering an access.
struct NearMiss {
  enum class Reason : uint8_t {
    None,
    RecordedEarlier,
    RecordedElsewhere,
    NeverRecorded,
    OtherStream
  };
  Reason reason = Reason::None;
  Site wait;
  Site record;
  std::optional<Value> waiter; ///< Absent for the host.
};

/// A use that the host has not waited for. This is a vector clock turned round: instead of each
/// stream and event knowing what it follows, each use knows which of them follow it. States then
/// merge by set union, and a use disappears as soon as the host follows it.
struct Access {
  const Use *use = nullptr;
  llvm::SmallVector<Value, 4> followers; ///< Sorted; the use's own stream is one.
  Guard guard;
  NearMiss nearMiss;

  uint32_t key() const { return use->serial; }
  bool isSameAs(const Access &other) const { return followers == other.followers; }
};

struct Resource {
  Value handle;
  Value releaseKey; ///< What the releasing call is given.
  Value status;
  Site acquired;
  llvm::StringRef noun;
  llvm::StringRef releaser;
  llvm::StringRef text;
  Guard guard;
  Site step; ///< The last call since then on whose outcome the path branched.
  bool hasStepFailed = false;
  Site thrown; ///< The last `throw` on this path; the state keeps that of just one merged path.

  uint32_t key() const { return handle.id; }
  bool isSameAs(const Resource &other) const { return hasStepFailed == other.hasStepFailed; }
};

/// The events that a graph waits for and records at each launch.
struct GraphEvents {
  llvm::SmallVector<Value, 2> awaited;
  llvm::SmallVector<Value, 2> recorded;
  bool operator==(const GraphEvents &) const = default;
};

struct GraphContents {
  std::vector<Touch> work;
  GraphEvents events;
};

struct Capture {
  Value id;
  Operation begin;
  Value status;
  bool isRelaxed = false;
  bool isAssumed = false; ///< A model says that the function runs during a capture.
  bool isDoubted = false; ///< Code that we cannot judge may have ended or ruled it out.
  llvm::SmallVector<Value, 2> streams;
  llvm::SmallVector<Value, 2> events;
  GraphEvents externalEvents;
  std::vector<const Use *> defaultStreamUses;
  Site skippedEnd; ///< The exit that left it running, where another path ends it.

  bool isSameAs(const Capture &other) const {
    return id == other.id && isDoubted == other.isDoubted && streams == other.streams &&
           events == other.events && externalEvents == other.externalEvents &&
           defaultStreamUses == other.defaultStreamUses &&
           skippedEnd.isValid() == other.skippedEnd.isValid();
  }
};

struct Exception {
  ir::TypeId type = ir::None;
  Value address;
  Site thrown;
  /// The `throw` or call through which it is leaving the running function.
  const ir::Instruction *through = nullptr;
};

struct State {
  /// Of the running function, sorted by register.
  std::vector<std::pair<ir::Register, Value>> registers;
  Memory memory;
  Constraints constraints;
  /// Merges whose sides do not cover every case, so that one of them must still hold.
  std::vector<Value> openChoices;

  // Each is sorted by key().
  std::vector<Access> pending;
  std::vector<Access> grouped; ///< Waiting for the end of a group of calls.
  std::vector<Access> freed;
  std::vector<Resource> held;

  std::vector<Capture> captures;
  /// Streams that wait for a signal that may come from any work, even later work.
  std::vector<Value> blindStreams;
  unsigned groupDepth = 0;

  bool hasFailed = false; ///< A call failed, so this is an error path.
  bool isUnwinding = false;
  Exception exception;

  Value returned; ///< What the last call returned.
  Site exit;      ///< The `return` by which it did.
  Value mark;     ///< For an observer: paths with different marks are never merged.
};

using States = llvm::SmallVector<State, 1>;

} // namespace streamtidy::engine
