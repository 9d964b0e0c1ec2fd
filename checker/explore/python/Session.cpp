// A run starts on the default stream, which stands for whichever is its caller's current one.

#include "explore/python/Session.h"

#include "cuda/order/Streams.h"
#include "symex/Paths.h"

#include <llvm/Support/SaveAndRestore.h>

namespace streamtidy::engine::python {

using namespace ir::dynamic;

Session::Session(Stage &stage, const Definitions &definitions, Witness &witness)
    : context(stage.program, stage.facts, stage.bystander), interpreter(context, stage.coverage),
      runtime(context, interpreter, definitions, witness), stage(stage), definitions(definitions) {
  context.isStrict = stage.isStrict;
  context.fields.learns = false;
}

States Session::keepReturning(States states) {
  llvm::erase_if(states, [](const State &state) { return state.isUnwinding || state.hasFailed; });
  return states;
}

State Session::start(bool isScript) {
  const ir::Module &module = context.program.module;
  std::vector<ir::FunctionId> initializers;
  for (const auto [id, function] : llvm::enumerate(module.functions))
    if (function.kind == ir::Function::Kind::Initializer &&
        (!isScript || function.isPrivate || function.location.file != module.mainFile))
      initializers.push_back(id);
  // A file comes after the one that imports it.
  std::ranges::sort(initializers, {}, [&](ir::FunctionId id) {
    return std::pair(~module.functions[id].location.file, module.functions[id].location.offset);
  });
  State state = runtime.initialState();
  for (const ir::FunctionId id : initializers) {
    States after = keepReturning(runtime.callFunction(state, id, std::nullopt, {}));
    merge(context, after);
    if (!after.empty())
      state = std::move(after.front());
  }
  context.order.forget(state);
  return state;
}

Arguments Session::unknownArguments(ir::FunctionId function, bool skipsFirst) {
  Arguments arguments;
  for (const ir::Parameter &parameter :
       llvm::drop_begin(context.program.function(function).parameters)) {
    if (parameter.name.starts_with('*') || std::exchange(skipsFirst, false))
      continue;
    const Value value = runtime.objects.unknown();
    context.values.editTraits(value).name = parameter.name;
    context.values.editTraits(value).isParameter = true;
    arguments.list.push_back({value, "", parameter.name});
  }
  return arguments;
}

Value Session::construct(State &state, ir::TypeId type) {
  const ir::FunctionId constructor = definitions.findMethod(type, "__init__");
  const Value instance = runtime.objects.make(Sort::Instance);
  runtime.objects[instance].type = type;
  runtime.arrays.hold(instance);
  const ir::FunctionId first =
      constructor != ir::None ? constructor : definitions.findMethod(type, "__post_init__");
  if (first == ir::None)
    return instance;
  const llvm::SaveAndRestore brief(runtime.isBrief, true);
  States after = call(state, first, instance);
  merge(context, after);
  if (!after.empty())
    state = std::move(after.front());
  context.order.forget(state);
  return instance;
}

States Session::call(State state, ir::FunctionId function, std::optional<Value> self,
                     std::optional<Value> parentFrame) {
  constexpr unsigned MostItems = 3;
  Arguments arguments = unknownArguments(function, self.has_value());
  // The caller still holds what it passed.
  for (const Argument &argument : arguments.list)
    runtime.arrays.hold(argument.value);
  if (self)
    arguments = arguments.after({*self, "self"});
  States states =
      keepReturning(runtime.callFunction(std::move(state), function, parentFrame, arguments));
  if (!definitions.isDecorated(function, GeneratorMark) || states.empty())
    return states;
  const Value generator = states.front().returned;
  const Arrays::Pin pin(runtime.arrays, {generator});
  llvm::erase_if(states, [&](const State &path) { return path.returned != generator; });
  States finished;
  for (unsigned item = 0; item < MostItems; ++item) {
    merge(context, states);
    for (State &path : std::exchange(states, {}))
      for (State &next : keepReturning(runtime.advance(std::move(path), generator))) {
        const bool hasItem = std::exchange(next.returned, generator) != Value{};
        if (hasItem) {
          const Value place = context.values.add(generator, ItemOffset);
          const Value yielded = runtime.load(next, place);
          runtime.store(next, place, runtime.objects.none);
          consume(next, yielded);
        }
        (hasItem ? states : finished).push_back(std::move(next));
      }
  }
  return finished;
}

void Session::consume(State &state, Value result) {
  Streams streams(context, state);
  const Value current = streams.legacy();
  for (const auto &[array, guard] : runtime.arrays.expand(state, Argument{result})) {
    const Value block = runtime.objects.rootOf(array.value);
    const std::optional<Value> home = runtime.objects.of(block).home;
    // If the work on it has not been joined, the caller is expected to do more than read it.
    if (home && home != current && runtime.currentStream(state) == current &&
        state.exit.isValid() && llvm::all_of(state.of<Order>().pending, [&](const Access &access) {
          return access.use->footprint.buffer != block || streams.isFollowedBy(access, current);
        }))
      streams.enqueue({state.exit, current}, runtime.arrays.touchOf(array, Mode::Read, guard));
  }
  runtime.arrays.collect(state, {});
}

} // namespace streamtidy::engine::python
