// stream-unfenced-side-work: a side stream that nothing forks from the caller's, or joins to it.

#pragma once

#include "checks/Finding.h"
#include "explore/python/Session.h"

#include <llvm/ADT/StringSet.h>

namespace streamtidy {

class SideStreams : public engine::Listener {
public:
  SideStreams(engine::Context &context, engine::python::Runtime &runtime)
      : Listener(context), runtime(runtime), objects(runtime.objects) {}

  void beginEntry(engine::State &state, ir::FunctionId function, bool isRoot);
  void endEntry(engine::States &exits);
  /// What no method of the class does is known only once all have run.
  void report(std::vector<Finding> &findings);
  void onEnqueue(engine::State &state, const engine::Operation &operation,
                 llvm::ArrayRef<engine::Touch> touches) override;
  void beforeEffect(engine::State &state, const engine::Call &call,
                    const models::Effect &effect) override;

private:
  struct Suspect {
    engine::Use use;
    bool isFork;
    bool isBeyondOthers; ///< No other code could order the stream.
  };

  bool isPrivate(engine::Value stream) const;
  bool isOwnSideStream(engine::Value stream) const;

  engine::python::Runtime &runtime;
  engine::python::Objects &objects;
  const engine::Use *callersWork = nullptr; ///< Set while an entry point runs.
  engine::Value born;                       ///< Values from here on were made by it.
  bool isPublic = false;
  bool isRoot = false;
  bool waitsForDevice = false;
  /// By name, since each method may create its own with `if self.stream is None: ...`.
  llvm::StringSet<> forked, joined;
  std::vector<Suspect> suspects;
};

} // namespace streamtidy
