// Carries out Python's operations on symbolic values. `ir/Dynamic.h` lists them.
//
// A method that gives States leaves each path's result in `State::returned`.

#pragma once

#include "cuda/Listener.h"
#include "python/Definitions.h"
#include "python/Objects.h"
#include "symex/Interpreter.h"

namespace streamtidy::engine::python {

class Arrays;

/// The version that every library and device reports, in a run that tries one out.
struct Release {
  int64_t major = 0;
  int64_t minor = 0;
  auto operator<=>(const Release &) const = default;
};

/// What the checks that are particular to Python watch.
class Witness {
public:
  virtual ~Witness() = default;
  /// `suitsZero`: the code for a false value is right for the number 0.
  virtual void onTruthTest(Site, const Argument &, bool /*suitsZero*/) {}
  /// The value is given to a library as the number of a device, or as a stream's raw handle.
  virtual void onOrdinal(State &, Site, Value, bool /*isStream*/) {}
  /// A library that takes 0 for "no stream" is given the default stream's handle.
  virtual void onZeroHandle(Site) {}
  virtual void onVersion(llvm::StringRef /*subject*/) {}
  virtual void onCall(Site, llvm::StringRef /*name*/, bool /*isReport*/) {}
  virtual void onComparison(State &, Site, llvm::ArrayRef<Value> /*operands*/, Value /*result*/) {}
};

/// The models' variables for each library's current stream.
inline constexpr llvm::StringLiteral CurrentStreams[] = {"stream", "cupy_stream"};
/// The classes whose models serve the streams and events of every library.
inline constexpr llvm::StringLiteral StreamClass = "<stream>";
inline constexpr llvm::StringLiteral EventClass = "<event>";

class Runtime {
public:
  Runtime(Machine &context, Interpreter &interpreter, const Definitions &definitions,
          Witness &witness);

  Machine &context;
  const Definitions &definitions;
  Objects objects;
  Arrays &arrays;
  std::optional<Release> release;
  std::vector<Value> closures; ///< All that were made.
  uint64_t calleeBudget = 10'000;
  bool isBrief = false; ///< What has an unknown length has one item at most.

  /// The current streams are the default one.
  State initialState();
  States call(State state, Value callee, const Arguments &arguments);
  States callFunction(State state, ir::FunctionId function, std::optional<Value> parent,
                      const Arguments &arguments);
  /// Gives 1 and leaves the item in the iterator, or gives 0.
  States advance(State state, Value iterator);
  /// What other methods assign, or may have filled, becomes unknown.
  void forgetChanges(State &state, Value instance);
  Value currentStream(State &state);
  Value load(State &state, Value address);
  void store(State &state, Value address, Value value);
  /// The items of a list or a dictionary whose length the path has decided.
  std::optional<llvm::SmallVector<Value, 4>> itemsIn(State &state, Value container);
  Value unknownItem(State &state, Value container, Value key);
  Value parseVersion(State &state, Value text);
  bool isNamed(llvm::StringRef name, llvm::StringRef role) const {
    return definitions.isNamed(name, role);
  }

private:
  friend class ModelCall;
  using Step = llvm::function_ref<States(State, Value)>;

  // Operations.cpp
  States run(const Call &call, State state);
  States runOperation(ir::dynamic::Operation operation, const Call &call, State state);
  States give(State state, Value value) const;
  /// Goes on from each path that has not raised, with its result.
  States then(States states, Step next);
  /// Goes on once for each value that a merged one may be.
  States split(State state, Value value, Step next);
  /// The same, with the length of a list or a dictionary decided too.
  States splitContainer(State state, Value value, Step next);
  /// Goes on with 1 where the condition may hold, and with 0 where it may not.
  States fork(State state, Value condition, Step next);
  States withArguments(State state, const Call &call, size_t keywordsAt,
                       llvm::function_ref<States(State, const Arguments &)> next);
  States raiseStopIteration(State state);
  States truth(State state, const Argument &tested);
  Value plainTruth(State &state, Value value);
  bool onlyComputes(Value callee) const;
  /// The host needs the values of the arrays among the operands, and then has `result`.
  States readOperands(State state, const Call &call, Value result);
  States enter(State state, const Argument &manager, Value saved);
  States exit(State state, Value saved);

  // Operators.cpp
  States arithmetic(State state, llvm::StringRef symbol, llvm::ArrayRef<Argument> operands);
  Value numberOf(llvm::StringRef symbol, llvm::ArrayRef<Argument> operands);
  States joinLists(State state, llvm::StringRef symbol, Value left, Value right);
  States operateOnArrays(State state, llvm::StringRef symbol, llvm::ArrayRef<Argument> operands,
                         Value twin);
  States compare(State state, llvm::StringRef symbol, const Argument &left, const Argument &right,
                 bool isTested);
  Value relation(State &state, llvm::StringRef symbol, Value left, Value right);
  Value contains(State &state, Value container, Value item);

  // Attributes.cpp
  States getAttribute(State state, const Argument &object, llvm::StringRef name);
  States setAttribute(State state, const Argument &object, llvm::StringRef name,
                      const Argument &value);
  std::optional<Value> storedAt(State &state, Value address);
  std::optional<Value> classAttribute(State &state, Value object, llvm::StringRef name);
  Value bind(Value callee, Argument first);

  // Containers.cpp
  Value makeList(State &state, llvm::ArrayRef<Value> items, Sort sort = Sort::List);
  void setItems(State &state, Value container, llvm::ArrayRef<Value> items);
  void loseItems(State &state, Value container, llvm::ArrayRef<Value> added = {});
  Value lengthOf(State &state, Value container);
  Value unknownItemAddress(Value container, Value key);

  std::optional<size_t> findKey(llvm::ArrayRef<Value> entries, Value key, bool &isUncertain);
  States getItem(State state, const Argument &object, const Argument &index);
  States getListItem(State state, Value list, llvm::ArrayRef<Value> items, Value index);
  States setItem(State state, const Argument &object, const Argument &index, const Argument &value);
  void putItem(State &state, Value container, Value key, Value value);
  std::optional<Value> removeItem(State &state, Value container, Value key);
  std::optional<States> callContainerMethod(State &state, Value container, llvm::StringRef name,
                                            const Arguments &arguments);
  bool indexesArray(Value object, Value index) const;

  // Iteration.cpp
  States iterate(State state, const Argument &iterable);
  Value makeIterator(State &state, Sort sort, llvm::ArrayRef<Value> parts);
  States yield(State state, Value iterator, Value item);
  States advanceSequence(State state, Value iterator, Value source);
  States advanceZip(State state, Value zip, llvm::SmallVector<Value, 4> items);
  States resume(State state, Value generator);
  States toList(State state, const Argument &iterable);
  int64_t mostIterations() const;

  // Calls.cpp
  States callMethod(State state, const Argument &object, llvm::StringRef name,
                    const Arguments &arguments);
  States callName(State state, Value callee, const Arguments &arguments);
  States construct(State state, ir::TypeId type, const Arguments &arguments);
  llvm::SmallVector<Value, 6> bindParameters(State &state, const ir::Function &function,
                                             const Arguments &arguments);
  States invoke(State state, ir::FunctionId function, llvm::ArrayRef<Value> arguments);
  States callValue(State state, Value callee, const Arguments &arguments);
  States callUnseen(State state, llvm::StringRef name, const Arguments &arguments,
                    std::optional<Value> callee = {});
  Value kernelOf(ir::FunctionId function);

  // Builtins.cpp
  std::optional<States> callBuiltin(State &state, llvm::StringRef name, const Arguments &arguments);
  std::optional<States> callSequenceBuiltin(State &state, llvm::StringRef name,
                                            const Arguments &arguments);
  States next(State state, const Argument &iterator, std::optional<Value> fallback);
  Value isInstance(State &state, Value object, Value type);

  // Texts.cpp
  Value format(llvm::ArrayRef<Value> parts);
  /// Tells the witness if the text is like `"cuda:"`, which a device's number follows.
  void noteDeviceText(State &state, Value text, Value number);
  Value callTextMethod(State &state, llvm::StringRef text, llvm::StringRef name,
                       const Arguments &arguments);

  // ModelCall.cpp
  /// Absent if no model of that name takes such arguments. `object` goes to a first `self`.
  std::optional<States> callModel(State &state, llvm::StringRef name, const Argument *object,
                                  const Arguments &arguments, bool isExact = false);
  std::optional<States> callModelledMethod(State &state, const Argument &object,
                                           llvm::StringRef name, const Arguments &arguments);
  Value asStream(const Argument &stream, State &state, bool mayBlock);
  Value asHandle(Value value);

  Values &values;
  Interpreter &interpreter;
  Witness &witness;
  Site site;               ///< Of the operation that is running.
  llvm::StringRef spelled; ///< Its callee or its expression, as written.
  std::vector<ir::FunctionId> callStack;
  llvm::DenseSet<ir::FunctionId> tooCostly;
};

} // namespace streamtidy::engine::python
