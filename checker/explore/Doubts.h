// Notes the functions that a run over a linked program saw less of than a run over their file may.
//
// Callers use up budgets and pass values that were given up, and a callee's body leads on to unseen
// code. None of that refutes what the file shows alone.

#pragma once

#include "symex/Context.h"

namespace streamtidy::engine {

class Doubts : public Domain {
public:
  Doubts(Context &context, FunctionSet &doubted) : Domain(context), doubted(doubted) {}

  void enter(State &state, const Call &call, FrameId frame) override;
  void exit(States &exits, const Return &left) override;
  void afterUnseen(State &state, const Unseen &unseen) override;

private:
  FunctionSet &doubted;
  llvm::StringMap<uint64_t> withholdingCallees; ///< As the context had them last.
};

} // namespace streamtidy::engine
