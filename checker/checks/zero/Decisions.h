// Finds the branches that depend on whether a stream or a device from outside is zero.

#pragma once

#include "checks/zero/Routes.h"

#include <map>

namespace streamtidy::zero {

struct Decision {
  const Routes *routes = nullptr; ///< Of the function that branches.
  ir::BlockId block = ir::None;
  /// The test of the handle or ordinal, with the answers that the branch gets.
  Term test;
  bool isThroughFlag = false;
  Role role = Role::None;
  Input input;
  /// Its class destroys whatever stream the member holds, so that is never the default stream.
  bool isAdopted = false;
};

class Decisions {
public:
  explicit Decisions(Flow &flow) : flow(flow) {}

  std::vector<Decision> find();

private:
  const Routes &routesOf(ir::FunctionId id);
  std::optional<Decision> decisionAt(Site branch);
  /// Restates a test of a flag as the test of the handle or ordinal that the flag was set from.
  std::optional<Term> resolve(const Term &test);
  std::optional<Term> sourceOfFlag(VariableId flag);
  std::optional<Term> sourceOfConstantFlag(llvm::ArrayRef<Definition> definitions);
  std::optional<Input> inputOf(const Term &test);
  bool isAdopted(VariableId member);
  Input describeDecoded(VariableId decoded);
  bool passesZero(VariableId target, const Definition &definition, ir::FunctionId tester);

  Flow &flow;
  std::map<ir::FunctionId, Routes> routes;
  std::map<VariableId, std::optional<Term>> flags;
};

} // namespace streamtidy::zero
