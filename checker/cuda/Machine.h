// The interpreter's context with CUDA's domains plugged in.

#pragma once

#include "symex/Context.h"

namespace streamtidy::engine {

class CaptureDomain;
class Contract;
class History;
class IdentityDomain;
class KernelDomain;
class Listener;
class OrderDomain;
class ResourceDomain;
class StreamTraitsDomain;

struct Machine : Context {
  Machine(const Program &program, FieldFacts &facts, Observer &observer);

  /// Every context that runs CUDA's effects is one.
  static Machine &of(Context &context) { return static_cast<Machine &>(context); }
  static const Machine &of(const Context &context) { return static_cast<const Machine &>(context); }

  StreamTraitsDomain &streamTraits;
  IdentityDomain &identity;
  OrderDomain &order;
  ResourceDomain &resources;
  CaptureDomain &captures;
  KernelDomain &kernels;
  std::vector<Listener *> listeners;
  Contract *contract = nullptr; ///< Set while a function is judged against a caller out of view.
  History *history = nullptr;   ///< Set if findings are to be drawn.
  /// What the run takes a caller of that function to do, for a note on each finding.
  std::optional<std::pair<ir::FunctionId, std::string>> assumption;
  bool runsKernels = true; ///< If not, a kernel only reads what it is given.
};

/// Calls a hook of every listener.
template <class Hook, class... Arguments>
void notify(Context &context, Hook hook, Arguments &&...arguments) {
  for (Listener *listener : Machine::of(context).listeners)
    (listener->*hook)(arguments...);
}

} // namespace streamtidy::engine
