// Reports a version test that silently gives the newest versions the path for the oldest.
//
// A function runs with a far newer version, then with ever older ones that its comparisons tell
// apart, until one behaves differently: that is the newest version that the code knows. The test is
// a cap if that version gets a callee or a value in place of what the newest and the oldest share.
//
// Silent when the newest is told or fails, when the window only adds calls, and when it looks like
// a list of faulty versions.

#include "checks/Check.h"
#include "checks/common/Wording.h"
#include "checks/version/VersionRun.h"

namespace streamtidy {
namespace {

constexpr llvm::StringLiteral Name = "stream-version-cap-fallback";

using engine::Site;
using EventKind = VersionEvent::Kind;

constexpr int64_t HighestListedMajor = 30;
constexpr int64_t FarMajor = 40;
constexpr int64_t FarOpenMajor = 1'000'000'000;
constexpr size_t MostRuns = 24;
constexpr size_t MostRejectedOldVersions = 3;
constexpr uint64_t ModuleBudget = 3'000'000;

bool namesLesserPath(const engine::Program &program, llvm::StringRef name) {
  return program.isNamed(name, "fault") || program.isNamed(name, "lesser-path");
}

/// Searches the versions of one scenario for a cap.
class CapSearch {
public:
  CapSearch(const VersionSetting &setting, VersionRunner &runner)
      : runner(runner), setting(setting), program(setting.program), context(runner.engineContext()),
        newest{setting.scheme.isOpen ? FarOpenMajor : FarMajor} {}

  VersionRunner &runner;
  bool isComplete = true;
  bool tellsNewest = false;

  std::optional<Finding> search() {
    behaviourOf(newest);
    const std::optional<Version> listed = newestListed();
    if (!listed || !isComplete || hasUnknownBound)
      return std::nullopt;
    tellsNewest = complains(newest, *listed);
    if (tellsNewest || complains(*listed, newest))
      return std::nullopt;
    for (Version old : oldestAccepted(*listed))
      if (const std::optional<EventId> lost = findLost(old, *listed); lost && isComplete)
        return report(*listed, *lost);
    return std::nullopt;
  }

  /// The places through which the version, or something decided by it, outlives the run.
  std::set<engine::FieldKey> carriedPlaces() {
    if (!tests.empty() && isComplete)
      behaviourOf(Oldest);
    std::set<engine::FieldKey> places;
    for (const auto &[version, behaviour] : runs)
      for (const auto &[key, value] : behaviour.leftBehind)
        if (runner.isVersion(value) || llvm::any_of(runs, [&](const auto &other) {
              const auto entry = other.second.leftBehind.find(key);
              return entry == other.second.leftBehind.end() || entry->second != value;
            }))
          places.insert(key);
    return places;
  }

  /// Whether the version itself is left there, and not something decided by it.
  bool leavesVersionIn(engine::FieldKey key) const {
    const auto &left = runs.at(newest).leftBehind;
    return left.contains(key) && runner.isVersion(left.at(key));
  }

private:
  static constexpr Version Oldest{1, 0};

  const Behaviour &behaviourOf(Version version) {
    if (const auto known = runs.find(version); known != runs.end())
      return known->second;
    const Behaviour &behaviour = runs[version] = runner.runWith(version);
    isComplete &= behaviour.isComplete && runs.size() <= MostRuns;
    hasUnknownBound |= behaviour.hasUnknownBound;
    for (const Behaviour::Comparison &comparison : behaviour.comparisons)
      tests.insert(comparison.test);
    return behaviour;
  }

  /// In rising order. Without a known size, the constants that the tests use suggest some.
  std::vector<Version> candidates() const {
    std::set<int64_t> majors;
    for (int64_t major = 0; major <= HighestListedMajor; ++major)
      majors.insert(major);
    for (const VersionTest &test : tests) {
      const int64_t bound = std::abs(context.values.constantPart(test.difference) % FarOpenMajor);
      const int64_t largestScale = setting.scheme.minors == 1 ? 10'000 : 1;
      for (int64_t scale = 1; setting.scheme.isOpen && scale <= largestScale; scale *= 10)
        for (const int64_t major : {(bound - 1) * scale, bound * scale, (bound + 1) * scale})
          if (major > 0 && major < FarOpenMajor)
            majors.insert(major);
    }
    std::vector<Version> versions;
    for (const int64_t major : majors)
      for (int64_t minor = major == 0; minor < setting.scheme.minors; ++minor)
        versions.push_back({major, minor});
    return versions;
  }

  /// The run that this version would repeat, if there is one.
  const Behaviour *runLike(Version version) const {
    for (const auto &[other, behaviour] : runs)
      if (llvm::all_of(behaviour.comparisons, [&](const Behaviour::Comparison &comparison) {
            return runner.passes(comparison.test, version) == runner.passes(comparison.test, other);
          }))
        return &behaviour;
    return nullptr;
  }

  EventSet deeds(const Behaviour &behaviour) const {
    EventSet found;
    for (EventId id : behaviour.trace.events())
      if (runner.event(id).kind != EventKind::Fork)
        found.insert(id);
    return found;
  }

  std::optional<Version> newestListed() {
    const Behaviour &far = runs[newest];
    const EventSet farDeeds = deeds(far);
    std::set<const Behaviour *> alike{&far};
    // A run may show new tests, and so new candidates: start again after each.
    for (size_t before = 0; before != runs.size() && isComplete && !tests.empty();) {
      before = runs.size();
      const std::vector<Version> versions = candidates();
      for (Version version : llvm::reverse(versions)) {
        const Behaviour *like = runLike(version);
        if (!like) {
          behaviourOf(version);
          break;
        }
        if (alike.contains(like))
          continue;
        if (deeds(*like) != farDeeds || like->complaints != far.complaints)
          return behaviourOf(version), version;
        alike.insert(like);
      }
    }
    return std::nullopt;
  }

  /// Whether the first version gets a message or a failure that the second does not.
  bool complains(Version version, Version other) {
    const Behaviour &mine = behaviourOf(version);
    const Behaviour &theirs = behaviourOf(other);
    if (!std::ranges::includes(theirs.complaints, mine.complaints) ||
        (theirs.trace.hasPath() && !mine.trace.hasPath()))
      return true;
    const EventSet theirDeeds = deeds(theirs);
    return llvm::any_of(deeds(mine), [&](EventId id) {
      return !theirDeeds.contains(id) && isFailureBeside(runner.event(id), theirDeeds);
    });
  }

  /// `return 1` where others return 0, and `return false` from a function that sets up or checks.
  bool isFailureBeside(const VersionEvent &event, const EventSet &others) const {
    const std::optional<int64_t> number = context.values.asConstant(event.value);
    if (event.kind != EventKind::Return || !number)
      return false;
    const ir::Type::Kind type = program.type(event.type).kind;
    const bool othersReturnMore = llvm::any_of(others, [&](EventId id) {
      return runner.event(id).kind == EventKind::Return &&
             runner.event(id).value != engine::Value{};
    });
    const bool setsUp = program.isNamed(engine::unqualified(event.subject), "set-up");
    if (type == ir::Type::Kind::Integer && *number != 0 && !othersReturnMore)
      return setsUp || event.subject == "main" || llvm::any_of(others, [&](EventId id) {
               return runner.event(id).kind == EventKind::Call;
             });
    return *number == 0 && setsUp &&
           (type == ir::Type::Kind::Bool || type == ir::Type::Kind::Pointer);
  }

  /// The oldest version, and the next ones for as long as the program turns them away.
  std::vector<Version> oldestAccepted(Version listed) {
    std::vector<Version> found{Oldest};
    for (Version version : candidates()) {
      if (version >= listed || found.size() > MostRejectedOldVersions || !isComplete)
        break;
      const bool isNext = version > found.back() && complains(found.back(), listed);
      if ((version < Oldest || isNext) && runLike(version) != runLike(found.back()) &&
          (isNext || !runLike(version)))
        found.push_back((behaviourOf(version), version));
    }
    llvm::erase_if(found, [&](Version version) { return version >= listed; });
    return found;
  }

  /// Whether each path of the newest version does something that those with this event do not.
  bool isReplaced(EventId lost, const Behaviour &listed, const EventSet &shared) {
    const EventSet beside = listed.trace.eventsBeside(lost);
    const auto agrees = [&](EventId id) {
      if (runner.event(id).kind != EventKind::Fork || beside.contains(id))
        return true;
      const std::optional<EventId> opposite = runner.oppositeOf(id);
      return !opposite || !beside.contains(*opposite);
    };
    const Trace &trace = runs[newest].trace;
    return trace.hasPathOf(agrees) && !trace.hasPathOf([&](EventId id) {
      return agrees(id) && (beside.contains(id) || !shared.contains(id));
    });
  }

  /// Whether the window is where something is given up, as a list of faulty versions does.
  bool isSetback(const VersionEvent &event) const {
    const ir::Type::Kind type = program.type(event.type).kind;
    const std::optional<int64_t> number = context.values.asConstant(event.value);
    if (context.values.kind(event.value) == engine::Kind::Function)
      return namesLesserPath(program, program.function(context.values[event.value].number).name);
    if (type == ir::Type::Kind::Bool ||
        (type == ir::Type::Kind::Integer && number >= 0 && number <= 1))
      return program.isNamed(event.subject, "fault") ||
             namesLesserPath(program, event.subject) == (number != 0);
    return program.isNamed(event.subject, "fault") ||
           (event.kind == EventKind::Call &&
            namesLesserPath(program, engine::unqualified(event.subject)));
  }

  std::optional<EventId> findLost(Version old, Version listed) {
    const Behaviour &window = behaviourOf(listed);
    const EventSet oldDeeds = deeds(behaviourOf(old));
    const EventSet listedDeeds = deeds(window);
    const EventSet newDeeds = deeds(runs[newest]);
    EventSet shared;
    for (EventId id : newDeeds) {
      if (oldDeeds.contains(id))
        shared.insert(id);
      else if (!listedDeeds.contains(id))
        return std::nullopt;
    }
    // What a header's function returns is judged in the files that call it.
    const ir::Module &module = program.module;
    const ir::FileId file = module.functions[runner.scenario().entry].location.file;
    const bool hasCallers =
        program.info(runner.scenario().entry).hasCaller ||
        (file != module.mainFile && file != ir::None && !module.files[file].isLinkedSource);
    std::optional<EventId> lost;
    for (EventId id : window.trace.events()) {
      const VersionEvent &event = runner.event(id);
      if (event.kind == EventKind::Fork || oldDeeds.contains(id) || newDeeds.contains(id) ||
          (event.kind == EventKind::Return && hasCallers))
        continue;
      if (event.kind == EventKind::Call && isSetback(event))
        return std::nullopt;
      const auto depth = [&](EventId each) { return window.occurrences.at(each).first.frame; };
      if ((!lost || depth(id) < depth(*lost)) && !isSetback(event) &&
          (event.kind == EventKind::Store || isReplaced(id, window, shared)))
        lost = id;
    }
    return lost;
  }

  /// The last comparison before the event that the very next version takes the other way.
  std::optional<Site> capOf(Version listed, EventId lost) {
    const std::vector<Version> versions = candidates();
    const auto above = std::ranges::upper_bound(versions, listed);
    const Behaviour &window = runs[listed];
    const auto before =
        llvm::ArrayRef(window.comparisons).take_front(window.occurrences.at(lost).second);
    for (Version next : {above == versions.end() ? newest : *above, newest})
      for (const auto &[test, site] : llvm::reverse(before))
        if (runner.passes(test, listed) != runner.passes(test, next))
          return outsideGeneralHelpers(site, window);
    return std::nullopt;
  }

  /// An operator, an algorithm's predicate, or a helper that is given the bounds does not hold the
  /// cap.
  Site outsideGeneralHelpers(Site site, const Behaviour &window) const {
    for (Site call; (call = context.invocations[site.frame].call).isValid(); site = call) {
      const ir::Function &function = context.functionAt(site.frame);
      const bool servesOthers = llvm::any_of(window.comparisons, [&](const auto &other) {
        return other.site.instruction == site.instruction &&
               context.invocations[other.site.frame].call.instruction != call.instruction;
      });
      const bool isGivenBound = llvm::any_of(call.instruction->operands, [](ir::Operand operand) {
        return operand.kind == ir::Operand::Kind::Constant && operand.value > 1;
      });
      const llvm::StringRef name = engine::unqualified(function.name);
      const bool isOperator = name.starts_with("operator") && name != "operator()";
      const bool isPredicate =
          function.kind == ir::Function::Kind::Lambda && context.functionAt(call.frame).isSystem;
      const bool isGivenList = llvm::any_of(function.parameters, [&](const ir::Parameter &each) {
        return program.isBuiltOn(each.type, "std::initializer_list");
      });
      if (isUserCode(function) && !isOperator && !isPredicate && !isGivenList &&
          !(servesOthers && isGivenBound))
        break;
    }
    return site;
  }

  std::string describe(Version version) const {
    const VersionScheme &scheme = setting.scheme;
    if (scheme.majorScale)
      return std::to_string(scheme.majorScale * version.major + scheme.minorScale * version.minor);
    return std::to_string(version.major) + "." + std::to_string(version.minor);
  }

  /// The version that the code most likely names: `major == 9` admits 9.0 rather than 9.9.
  Version plainest(Version listed) const {
    const Version first{listed.major, 0};
    return listed.minor + 1 == setting.scheme.minors && runLike(first) == runLike(listed) ? first
                                                                                          : listed;
  }

  static std::string describe(const VersionEvent &event) {
    const std::string subject = event.subject.empty() ? "this" : quoted(event.subject);
    switch (event.kind) {
    case EventKind::Call:
      return "calls " + subject;
    case EventKind::Argument:
      return "passes another value to " + subject;
    case EventKind::Store:
      return event.subject.empty() ? "stores another value" : "stores another value in " + subject;
    default:
      return "gets another result from " + subject;
    }
  }

  std::optional<Finding> report(Version listed, EventId lost) {
    const std::optional<Site> cap = capOf(listed, lost);
    if (!cap || program.isNamed(context.functionAt(cap->frame).name, "fault") ||
        program.isNamed(setting.source.codeOfLine(cap->instruction->location), "fault"))
      return std::nullopt;
    FindingBuilder builder(context, Name, *cap, cap->frame);
    builder.note(runs[listed].occurrences.at(lost).first,
                 "with " + describe(plainest(listed)) + " the program " +
                     describe(runner.event(lost)) +
                     " here, and with anything past the cap it does not");
    builder.note(builder.anchor(), "drop the upper bound, or warn or fail when it is exceeded");
    return builder.finish("a newer " + setting.scheme.name +
                          " than this test admits silently gets the path for old ones");
  }

  const VersionSetting &setting;
  const engine::Program &program;
  const engine::Context &context;
  Version newest;
  std::map<Version, Behaviour> runs;
  std::set<VersionTest> tests;
  bool hasUnknownBound = false;
};

/// Judges each function that learns one scheme's version in its outermost callers that fit the
/// budget, and then the functions that read what those leave behind.
class SchemeCheck {
public:
  SchemeCheck(const VersionSetting &setting, const CallGraph &graph, AnalysisResult &result)
      : setting(setting), graph(graph), result(result),
        budget(ModuleBudget, result.statistics.steps, result.statistics.spentBudgets) {}

  void run() {
    std::vector<VersionScenario> producers;
    judgeOutermost(setting.scheme.readers, {}, &producers);
    for (const VersionScenario &producer : producers) {
      FunctionSet consumers;
      for (engine::FieldKey key : producer.carried)
        if (const auto readers = setting.readers.find(key); readers != setting.readers.end())
          consumers.insert(readers->second.begin(), readers->second.end());
      judgeOutermost(consumers, producer, nullptr);
    }
    // One message about a newer version, at start-up say, covers the file.
    if (!tellsNewest)
      llvm::append_range(result.findings, findings);
  }

private:
  /// Every caller of a getter that keeps the version fills the same place, and one stands for all.
  void addProducer(CapSearch &search, std::vector<VersionScenario> &producers) {
    std::set<engine::FieldKey> carried = search.carriedPlaces();
    bool isNew = false;
    for (engine::FieldKey key : carried)
      isNew |= !search.leavesVersionIn(key) || placesWithVersion.insert(key).second;
    if (isNew)
      producers.push_back({.producer = search.runner.scenario().entry, .carried = carried});
  }

  /// The functions, and the callers that those may give an answer to.
  FunctionSet withInformedCallers(FunctionSet functions) const {
    const engine::Program &program = setting.program;
    const auto isOutput = [&](const ir::Parameter &parameter) {
      const ir::Type &place = program.pointee(parameter.type);
      return !place.isConst && place.size > 0 && place.kind < ir::Type::Kind::Pointer;
    };
    std::vector<ir::FunctionId> open(functions.begin(), functions.end());
    for (size_t next = 0; next < open.size(); ++next) {
      const ir::Function &function = program.function(open[next]);
      if ((program.type(function.returnType).kind != ir::Type::Kind::Void &&
           !program.isStatus(function.returnType)) ||
          llvm::any_of(function.parameters, isOutput))
        for (const ir::FunctionId caller : graph.callersOf(open[next]))
          if (functions.insert(caller).second)
            open.push_back(caller);
    }
    return functions;
  }

  void judgeOutermost(const FunctionSet &functions, const VersionScenario &scenario,
                      std::vector<VersionScenario> *producers) {
    FunctionSet covered =
        scenario.producer == ir::None ? FunctionSet() : enteredBy[scenario.producer];
    std::optional<VersionRunner> runner;
    const FunctionSet informed = withInformedCallers(functions);
    for (ir::FunctionId id : graph.outermostFirst(functions)) {
      const ir::Function &function = setting.program.function(id);
      const bool isRoot = !setting.program.info(id).hasCaller;
      if (!isHostCode(function) || function.isSystem || id == scenario.producer ||
          tooCostly.contains(id) || (covered.contains(id) && (!isRoot || !function.isExternal)))
        continue;
      // A large caller that only passes through adds cost and no knowledge.
      if (!informed.contains(id) && setting.isLarge[id])
        continue;
      if (!budget.allows(setting.program, id))
        return;
      if (!runner || producers)
        runner.emplace(setting, scenario);
      runner->aimAt(id);
      const uint64_t before = runner->engineContext().steps;
      CapSearch search(setting, *runner);
      if (std::optional<Finding> finding = search.search())
        findings.push_back(std::move(*finding));
      tellsNewest |= search.tellsNewest;
      if (producers && search.isComplete)
        addProducer(search, *producers);
      if (producers && !search.isComplete)
        tooCostly.insert(id);
      if (search.isComplete)
        covered.insert(runner->entered().begin(), runner->entered().end());
      else if (functions.contains(id))
        result.statistics.spentBudgets.push_back(function.name);
      if (producers)
        enteredBy[id] = runner->entered();
      budget.charge(runner->engineContext().steps - before);
    }
  }

  const VersionSetting &setting;
  const CallGraph &graph;
  AnalysisResult &result;
  engine::WhatIfBudget budget;
  std::vector<Finding> findings;
  std::map<ir::FunctionId, FunctionSet> enteredBy;
  FunctionSet tooCostly;
  std::set<engine::FieldKey> placesWithVersion;
  bool tellsNewest = false;
};

void checkVersionCaps(const engine::Program &program, const SourceText &source,
                      AnalysisResult &result) {
  const VersionSources sources(program);
  if (sources.schemes().empty())
    return;
  const Readers readers = findReaders(program.module);
  const llvm::BitVector isLarge = findLarge(program);
  for (const auto &[name, scheme] : sources.schemes()) {
    const VersionSetting setting{program, source, sources, scheme, readers, isLarge};
    SchemeCheck(setting, program.callGraph, result).run();
  }
}

} // namespace

const Check VersionCapCheck{
    .info = {Name, "A version newer than those listed silently gets the path for old ones."},
    .run = checkVersionCaps};

} // namespace streamtidy
