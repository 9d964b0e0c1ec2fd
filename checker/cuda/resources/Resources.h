// The streams, contexts, memory and other resources that a path holds.

#pragma once

#include "cuda/Machine.h"
#include "cuda/resources/Owners.h"
#include "symex/Reach.h"

#include <llvm/ADT/SmallPtrSet.h>

namespace streamtidy::engine {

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
  /// The unseen calls that were given it. Each may own it now, unless a path shows that it does
  /// not.
  llvm::SmallVector<const ir::Instruction *, 1> loans;
  Value forkedAt; ///< Made at the path's last open branch.
  Value failedAt; ///< Made when the path first failed or threw.
  bool isLostOnOneSide = false;
  bool isRefused = false; ///< The call that acquired it went on to return false or an error code.

  uint32_t key() const { return handle.id; }
  bool isSameAs(const Resource &other) const {
    return hasStepFailed == other.hasStepFailed && isRefused == other.isRefused &&
           loans == other.loans;
  }
};

struct HeldResources {
  std::vector<Resource> all; ///< Sorted by key().
};

/// What the paths so far have done with one resource.
struct Fate {
  Value settledAt; ///< Made when one last released it or handed it on; 0 if none has.
  bool isSettledOnSuccess = false;
  bool isReleased = false;
  /// The unseen calls after which the caller went on as its owner.
  llvm::SmallPtrSet<const ir::Instruction *, 2> borrowers;

  bool isOnlyLent(const Resource &resource) const {
    return llvm::all_of(resource.loans, [&](auto *call) { return borrowers.contains(call); });
  }
};

using Fates = llvm::DenseMap<uint32_t, Fate>;

/// An exit of an invocation leaves a resource without an owner.
struct Loss {
  const Resource &resource;
  FrameId frame;
  llvm::ArrayRef<State> exits;
  bool isKeptElsewhere; ///< Another path releases it or hands it on.
  /// The exits that do not lose it, if a path without a failure releases it or hands it on.
  llvm::SmallVector<const State *> carefulExits;
};

class ResourceDomain : public Domain {
public:
  using Domain::Domain;

  void acquire(State &state, Resource resource);
  void release(State &state, Value key, llvm::StringRef releaser);
  /// Code out of view may own what it reached. Returns whether there was any.
  bool handOn(State &state, const Reach &reach, const Call *call = nullptr);
  Fate fateOf(const Resource &resource) const { return fates.lookup(resource.handle.id); }

  bool has(const State &state, Concern concern) const override;
  size_t countTracked(const State &state) const override {
    return state.of<HeldResources>().all.size();
  }
  void merge(Join &join, State &mine, const State &theirs) override;
  void split(State &state) override;
  void assume(State &state, Value condition, std::optional<Value> status) override;
  void fail(State &state, Value status) override;
  void raise(State &state) override;
  void forget(State &state) override;
  void enter(State &state, const Call &call, FrameId frame) override;
  void exit(States &exits, const Return &left) override;
  bool withhold(State &state, const Unseen &unseen, const Reach &reach) override;

private:
  Fate &noteSettled(const State &state, const Resource &resource);

  Fates fates;
  NewestObjects newestObjects;
  llvm::DenseMap<FrameId, Value> objects; ///< The `this` of each method that acquires.
};

/// The kind of memory behind a pointer, which a registration may have changed on this path.
Space spaceOf(Context &context, State &state, Value pointer);

} // namespace streamtidy::engine
