// Work on streams, and the memory that it touches.

#pragma once

#include "cuda/order/Footprint.h"
#include "symex/State.h"

namespace streamtidy::engine {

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
  /// By a framework's operator, which names no stream and, if it may be staged, may run on the
  /// host.
  bool isByOperator = false;
  GuessedWrite guess;
  std::optional<Selection> selection;
  bool isPresumed = false; ///< A read that stands for whatever a kernel that was not run does.
  Site capturedAt;         ///< For a graph launch: the call that put this work into the graph.
  bool isOnHost = false;   ///< The host's end of a copy.
  bool isDownload = false; ///< That end is written, by a copy that promises no wait.
  bool hasLanded = false;  ///< Yet today's drivers do wait for it, as the memory is pageable.
};

/// A touch by an operation. With Mode::None it only marks that the operation is under way.
struct Use : Operation, Touch {
  uint32_t serial = 0;
  uint64_t step = 0;
  std::optional<Value> capture; ///< The capture that holds the work instead of running it.
  bool signalsHost = false;     ///< A host function that may wake a waiting thread.
  bool isMarker = false; ///< No work of the program: it shows who follows a point in a stream.

  bool freesDeviceMemory(const Values &values) const {
    return mode == Mode::Free && (stream || values.traits(footprint.buffer).space == Space::Pool);
  }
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

  void addFollower(Value timeline) {
    auto *place = llvm::lower_bound(followers, timeline);
    if (place == followers.end() || *place != timeline)
      followers.insert(place, timeline);
  }
  uint32_t key() const { return use->serial; }
  bool isSameAs(const Access &other) const { return followers == other.followers; }
};

/// Two uses of the same bytes, one of them changing them, that nothing orders.
struct Race {
  const Use &earlier;
  const Use &later;
  NearMiss nearMiss;
  const State *state = nullptr; ///< At the later use.
};

} // namespace streamtidy::engine
