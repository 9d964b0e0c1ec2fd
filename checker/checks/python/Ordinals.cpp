// Streams and devices as objects are always true, so the value must visibly be an integer. One run
// may show that, and another that the value goes on to a library.

#include "checks/python/Ordinals.h"

#include "checks/Check.h"
#include "checks/common/Wording.h"

namespace streamtidy {

using engine::Value;

void Ordinals::noteTest(engine::python::Runtime &runtime, engine::Site site,
                        const engine::python::Argument &tested) {
  const engine::Values &values = runtime.context.values;
  // The result of a comparison is a number too.
  if (tested.text.empty() || tested.text.find_first_of(" (") != llvm::StringRef::npos)
    return;
  for (const Value leaf : runtime.objects.leaves(tested.value)) {
    const bool isInteger = runtime.objects.of(leaf).isInteger || values.asConstant(leaf);
    if (!isInteger && runtime.objects.sortOf(leaf) != engine::python::Sort::Unknown)
      continue;
    Test &test =
        tests
            .try_emplace(site.instruction->location,
                         Test{runtime.context.functionAt(site.frame).name, tested.text.str()})
            .first->second;
    test.getsInteger |= isInteger;
    if (!values.asConstant(leaf))
      testsOfValues.emplace(leaf, site.instruction->location);
  }
}

void Ordinals::noteUse(engine::python::Runtime &runtime, engine::State &state, engine::Site site,
                       Value value, bool isStream) {
  const auto [begin, end] = testsOfValues.equal_range(value);
  for (const auto &[tested, place] : llvm::make_range(begin, end)) {
    Test &test = tests.at(place);
    if (state.constraints.truth(runtime.context.values, runtime.objects.plain(value)) != true) {
      test.usesZero = true;
    } else if (!test.use) {
      test.use = site.instruction->location;
      test.isStream = isStream;
    }
  }
}

void Ordinals::noteZeroHandle(engine::python::Runtime &runtime, engine::Site site) {
  FindingBuilder builder(runtime.context, ZeroCheck.info.name, site, site.frame);
  builder.note(site,
               "use 'torch.cuda.get_stream_from_external', which takes 0 for the default stream");
  zeroHandles.push_back(builder.finish(
      describeCall(runtime.context, site) +
      " takes the default stream's handle, 0, for \"not given\", and gives another stream"));
}

void Ordinals::report(std::vector<Finding> &findings) const {
  llvm::append_range(findings, zeroHandles);
  for (const auto &[place, test] : tests) {
    if (!test.use || test.usesZero || (!test.getsInteger && !test.isStream))
      continue;
    const SourcePosition position = positionOf(program.module, place);
    findings.push_back({.check = ZeroCheck.info.name.str(),
                        .position = position,
                        .message = quoted(test.text) + " is tested for truth, but 0 is " +
                                   (test.isStream ? "the default stream" : "the first device"),
                        .function = test.function,
                        .notes = {{positionOf(program.module, *test.use),
                                   std::string("it is used as ") +
                                       (test.isStream ? "a stream's handle" : "a device's number") +
                                       " here, unless it is 0"},
                                  {position, "compare it with None"}}});
  }
}

} // namespace streamtidy
