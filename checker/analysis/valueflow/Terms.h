// Says which variable an operand holds, points to or tests, looking through temporaries, casts,
// accessors and the standard library's holders.
//
// A member is one variable for all objects, an array one for all elements, and an `optional` or a
// stream wrapper is the value that it holds. A term's path tells the instances apart.

#pragma once

#include "analysis/valueflow/Callee.h"

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <deque>

namespace streamtidy::valueflow {

using VariableId = uint32_t;

struct Variable {
  enum class Kind : uint8_t {
    // `owner` is a function.
    Register,
    Local,
    Call,   ///< What the call at callSites[index] returns.
    Result, ///< What the function returns.
    // No owner.
    Global,
    Field,
    // `owner` is a variable.
    Pointee,
    Decoded, ///< The number that a string or a Python object stands for.
  };

  Kind kind = Kind::Register;
  uint32_t owner = ir::None;
  uint32_t index = ir::None;
  ir::TypeId type = ir::None;

  bool isShared() const { return kind == Kind::Global || kind == Kind::Field; }
  bool isInFunction() const { return kind <= Kind::Result; }
};

struct Site {
  ir::FunctionId function = ir::None;
  ir::BlockId block = ir::None;
  const ir::Instruction *instruction = nullptr;
};

struct Term {
  enum class Kind : uint8_t { Unknown, Constant, Text, Function, Value, Address, Test };
  /// The values for which a test's answer is kept: 0, the two special streams, any other.
  static constexpr std::array<int64_t, 4> Samples = {0, 1, 2, 1 << 20};

  Kind kind = Kind::Unknown;
  std::array<bool, 4> answers = {};
  int64_t number = 0; ///< A constant, or the index of a string or a function.
  VariableId variable = ir::None;
  VariableId root = ir::None; ///< Where the path starts; for arithmetic, the left operand.
  uint64_t path = 0;
  VariableId object = ir::None; ///< The record of which it is a member.
  uint64_t objectPath = 0;
  Site comparison;

  static Term constant(int64_t number) { return {.kind = Kind::Constant, .number = number}; }
  bool isValue() const { return kind == Kind::Value; }
  bool isTest() const { return kind == Kind::Test; }
  bool isZero() const { return kind == Kind::Constant && number == 0; }
  bool isSamePlace(const Term &other) const {
    return variable != ir::None && variable == other.variable && path == other.path;
  }
  bool treatsNonzeroAlike() const { return answers[1] == answers[2] && answers[2] == answers[3]; }
  bool isZeroTest() const { return isTest() && treatsNonzeroAlike() && answers[0] != answers[1]; }
  /// The value that a test is about.
  Term subject() const {
    Term value = *this;
    value.kind = Kind::Value;
    return value;
  }
  Term enclosing() const {
    return {.kind = Kind::Value, .variable = object, .root = root, .path = objectPath};
  }
  /// A value becomes its test of truth.
  Term truth(Site site) const;
};

/// A function, and optionally the call whose arguments its parameters stand for.
struct Frame {
  ir::FunctionId function = ir::None;
  const Frame *caller = nullptr;
  const ir::Instruction *call = nullptr;
  unsigned depth = 0;

  Frame enter(ir::FunctionId callee, const ir::Instruction &by) const {
    return {callee, this, &by, depth + 1};
  }
};

class Terms {
public:
  explicit Terms(const engine::Program &program) : program(program) {}

  const engine::Program &program;

  const Variable &operator[](VariableId id) const { return variables[id]; }
  /// As the user wrote it; empty for a temporary.
  std::string nameOf(VariableId id) const;
  bool isTemporary(VariableId id) const {
    return variables[id].kind == Variable::Kind::Local && nameOf(id).empty();
  }

  Term of(const Frame &frame, ir::Operand operand);
  /// What the instruction computes.
  Term of(const Frame &frame, Site site);
  /// An operand of a model's effect.
  Term of(const Frame &frame, Site call, const models::Expression &expression);
  /// The argument's value, also when it is passed by reference or is a record.
  Term passedValue(const Frame &frame, Site call, size_t index);

  Term valueOf(Variable variable);
  Term registerOf(ir::FunctionId function, ir::Register index, ir::TypeId type);
  Term resultOf(ir::FunctionId function);
  /// Where a call leaves its scalar or its record.
  Term resultOf(const Frame &frame, Site call);
  Term pointee(const Term &pointer);
  /// The same member, or test of it, in another record.
  Term memberOf(const Term &object, Term member) const;
  Term decoded(const Term &object);
  /// Whether the register is a variable, as opposed to a name for one computation.
  bool isAssignedTwice(ir::FunctionId function, ir::Register index);

private:
  struct RegisterInfo {
    Site definition;
    unsigned assignments = 0;
    std::optional<Term> term;
  };

  std::vector<RegisterInfo> &registersOf(ir::FunctionId function);
  Term ofRegister(const Frame &frame, ir::Register index);
  Term ofField(const Frame &frame, const ir::Instruction &instruction);
  Term ofLoad(const Frame &frame, Site site);
  Term ofArithmetic(const Frame &frame, const ir::Instruction &instruction);
  Term ofComparison(const Frame &frame, Site site);
  Term ofCall(const Frame &frame, Site site);
  std::optional<Term> ofModelledCall(const Frame &frame, Site site, const Callee &callee);
  std::optional<Term> ofHolderAccess(const Frame &frame, Site site, const Callee &callee);
  Term derived(Variable::Kind kind, const Term &from, ir::TypeId type);

  std::deque<Variable> variables;
  llvm::DenseMap<std::tuple<unsigned, uint32_t, uint32_t>, VariableId> ids;
  std::vector<std::vector<RegisterInfo>> registers{program.module.functions.size()};
  unsigned nesting = 0;
};

} // namespace streamtidy::valueflow
