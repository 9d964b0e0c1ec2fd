// stream-version-cap-fallback: runs the functions that ask for a version with a very old one, a
// very new one and those that they name, and compares the calls that each run makes.

#include "checks/python/Versions.h"

#include "checks/Check.h"
#include "checks/common/Wording.h"
#include "explore/python/Session.h"

#include <llvm/Support/xxhash.h>

namespace streamtidy {
namespace {

using namespace engine;
using namespace engine::python;

constexpr Release Oldest{0, 1};
constexpr Release Newest{99, 0};
constexpr size_t MostReleases = 24;
constexpr uint64_t CalleeBudget = 1500;

struct Comparison {
  ir::Location place;
  ir::FunctionId function;
  bool holds;
};

/// What a function does under one release.
struct Trace {
  struct Call {
    std::string name;
    ir::FunctionId function; ///< That makes it.
    bool operator==(const Call &) const = default;
  };

  std::map<ir::Location, Call> calls;
  std::set<ir::Location> complaints;
  std::set<int64_t> results;
  std::vector<Comparison> comparisons;
  std::string subject; ///< What it has asked the version of.
  bool returns = false;

  bool isLike(const Trace &other) const { return calls == other.calls && results == other.results; }
};

class Nobody : public Audience {
  void attend(Context &, RunId, uint8_t) override {}
  void discard(RunId) override {}
  bool hasOrderingFindings(RunId) const override { return false; }
};

class VersionRuns : Witness {
public:
  explicit VersionRuns(const Definitions &definitions)
      : program(definitions.program), definitions(definitions), stage{program, false, nobody} {}

  void run(std::vector<Finding> &findings) {
    for (const auto [id, function] : llvm::enumerate(program.module.functions))
      if (function.isExternal && function.hasBody() &&
          definitions.isDecorated(id, ir::dynamic::VersionMark))
        functions.push_back(id);
    if (functions.empty())
      return;
    tryRelease(Oldest);
    tryRelease(Newest);
    // Tiers and minimum versions treat the two differently, unless the old one is turned away.
    llvm::erase_if(functions, [&](ir::FunctionId id) {
      const Trace &oldest = traces[id][Oldest], &newest = traces[id][Newest];
      return unfinished.contains(id) || newest.subject.empty() ||
             (!oldest.isLike(newest) && isAccepted(oldest, newest));
    });
    std::set<Release> tried{Oldest, Newest};
    for (bool hasNew = !functions.empty(); hasNew;) {
      hasNew = false;
      for (const Release release : std::set(named))
        if (tried.size() < MostReleases && release > Oldest && release < Newest &&
            tried.insert(release).second) {
          tryRelease(release);
          hasNew = true;
        }
    }
    for (const ir::FunctionId id : functions)
      if (!unfinished.contains(id))
        judge(id, findings);
  }

private:
  static bool isAccepted(const Trace &trace, const Trace &usual) {
    return trace.returns && std::ranges::includes(usual.complaints, trace.complaints);
  }

  void tryRelease(Release release) {
    Session session(stage, definitions, *this);
    runtime = &session.runtime;
    runtime->release = release;
    runtime->calleeBudget = CalleeBudget;
    trace = {};
    const State start = session.start();
    const Trace atImport = std::exchange(trace, {});
    for (const ir::FunctionId id : functions) {
      State state = start;
      std::optional<Value> self;
      trace = {.complaints = atImport.complaints,
               .comparisons = atImport.comparisons,
               .subject = atImport.subject};
      if (const ir::TypeId type = definitions.classOf(id);
          type != ir::None && !definitions.isDecorated(id, "staticmethod")) {
        self = program.function(id).name.ends_with(".__init__")
                   ? runtime->objects.make(Sort::Instance)
                   : session.construct(state, type);
        runtime->objects[*self].type = type;
      }
      for (const State &exit : session.call(std::move(state), id, self)) {
        trace.returns = true;
        for (const Value result : runtime->objects.leaves(exit.returned))
          if (const auto number = session.context.values.asConstant(result))
            trace.results.insert(*number);
          else if (const auto text = runtime->objects.asText(result))
            trace.results.insert(static_cast<int64_t>(llvm::xxh3_64bits(*text)));
      }
      // What a run did not get to would look like a difference.
      if (std::exchange(session.context.hasSpentBudget, false))
        unfinished.insert(id);
      traces[id][release] = std::move(trace);
    }
  }

  void onVersion(llvm::StringRef subject) override { trace.subject = subject; }

  void onCall(Site site, llvm::StringRef name, bool isReport) override {
    if (isReport)
      trace.complaints.insert(site.instruction->location);
    else
      trace.calls.emplace(
          site.instruction->location,
          Trace::Call{name.str(), runtime->context.invocations[site.frame].function});
  }

  void onComparison(State &state, Site site, llvm::ArrayRef<Value> operands,
                    Value result) override {
    const std::optional<int64_t> holds = runtime->context.values.asConstant(result);
    if (!holds || trace.subject.empty() ||
        llvm::none_of(operands, [&](Value operand) { return isRelease(state, operand); }))
      return;
    trace.comparisons.push_back({site.instruction->location,
                                 runtime->context.invocations[site.frame].function, *holds != 0});
    // `major in (8, 9)` names two releases, where `version < (8, 9)` names one.
    const bool hasNumber = llvm::any_of(operands, [&](Value operand) {
      return runtime->context.values.asConstant(operand).has_value();
    });
    for (const Value operand : operands)
      if (const auto items = runtime->itemsIn(state, operand); items && hasNumber)
        for (const Value item : *items)
          noteNamed(state, item, false);
      else
        noteNamed(state, operand);
  }

  bool isRelease(State &state, Value operand) {
    const Values &values = runtime->context.values;
    const auto [major, minor] = *runtime->release;
    const auto items = runtime->itemsIn(state, runtime->parseVersion(state, operand));
    const std::optional<int64_t> number =
        values.asConstant(items && !items->empty() ? items->front() : operand);
    return number && llvm::is_contained({major, minor, major * 10 + minor, major * 100 + minor,
                                         major * 100 + minor * 10, major * 1000 + minor * 10},
                                        *number);
  }

  /// A number may be a major or a minor one, or both in one: 90, 12040.
  void noteNamed(State &state, Value operand, bool mayBeList = true) {
    const Values &values = runtime->context.values;
    const auto add = [&](int64_t major, int64_t minor) {
      if (Release{major, minor} != *runtime->release)
        named.insert(
            {{major, minor}, minor > 0 ? Release{major, minor - 1} : Release{major - 1, 0}});
    };
    const auto items = runtime->itemsIn(state, runtime->parseVersion(state, operand));
    const bool isPair = items && items->size() >= 2 && values.asConstant((*items)[0]) &&
                        values.asConstant((*items)[1]);
    if (isPair)
      add(*values.asConstant((*items)[0]), *values.asConstant((*items)[1]));
    if (items && mayBeList && (!isPair || values.asConstant((*items)[0]) > Newest.major / 2))
      for (const Value item : *items)
        noteNamed(state, item, false);
    const int64_t number = values.asConstant(operand).value_or(0);
    const Release current = *runtime->release;
    if (number <= 0 || number == current.major || number == current.minor ||
        number == current.major * 10 + current.minor ||
        number == current.major * 1000 + current.minor * 10)
      return;
    if (number >= 1000)
      add(number / 1000, number % 1000 / 10);
    else if (number >= Newest.major / 2)
      add(number / 10, number % 10);
    else if (current == Oldest || current == Newest)
      add(number, 0);
    else
      add(current.major, number);
  }

  void judge(ir::FunctionId id, std::vector<Finding> &findings) {
    const std::map<Release, Trace> &all = traces[id];
    const Trace &newest = all.at(Newest);
    const auto special = llvm::find_if(
        llvm::reverse(all), [&](const auto &entry) { return !entry.second.isLike(newest); });
    const auto oldest =
        llvm::find_if(all, [&](const auto &entry) { return isAccepted(entry.second, newest); });
    if (special == all.rend() || oldest == all.end() || !oldest->second.isLike(newest) ||
        special->first < oldest->first || !isAccepted(newest, special->second) ||
        !special->second.returns)
      return;
    const Trace &window = special->second;
    // Code for one generation or one release is deliberate.
    const bool isRange = llvm::any_of(all, [&](const auto &entry) {
      return entry.second.isLike(window) &&
             (newest.subject == "compute capability" ? entry.first.major != special->first.major
                                                     : entry.first != special->first);
    });
    const auto lacks = [](const Trace &trace) {
      return [&](const auto &call) { return !trace.calls.contains(call.first); };
    };
    const auto own = llvm::find_if(window.calls, [&](const auto &mine) {
      return lacks(newest)(mine) && llvm::any_of(newest.calls, [&](const auto &other) {
               return lacks(window)(other) && other.second.function == mine.second.function;
             });
    });
    const bool replacesCall = own != window.calls.end();
    // `is_blackwell()` says what a device is.
    const bool turnsOn = newest.subject != "compute capability" && window.results.contains(1) &&
                         !newest.results.contains(1) && !program.function(id).isPrivate;
    const auto cap = llvm::find_if(llvm::reverse(window.comparisons), [&](const Comparison &mine) {
      return llvm::any_of(newest.comparisons, [&](const Comparison &other) {
        return other.place == mine.place && other.holds != mine.holds;
      });
    });
    if (!isRange || (!replacesCall && !turnsOn) || cap == window.comparisons.rend())
      return;
    const auto isExcuse = [&](llvm::StringRef name) {
      return program.isNamed(name, "fault") || program.isNamed(name, "lesser-path");
    };
    if (isExcuse(program.function(cap->function).name) || isExcuse(assignedIn(cap->function)) ||
        (turnsOn && isExcuse(program.function(id).name)) ||
        llvm::any_of(window.calls, [&](const auto &call) {
          return lacks(newest)(call) && isExcuse(call.second.name);
        }))
      return;
    const SourcePosition position = positionOf(program.module, cap->place);
    const std::string with =
        "with " + std::to_string(special->first.major) + "." + std::to_string(special->first.minor);
    findings.push_back(
        {.check = VersionCapCheck.info.name.str(),
         .position = position,
         .message = "a newer " + newest.subject +
                    " than this test admits silently gets the path for old ones",
         .function = program.function(cap->function).name,
         .notes = {
             replacesCall
                 ? Note{positionOf(program.module, own->first),
                        with + " the program calls " + quoted(own->second.name) +
                            " here, and with anything past the cap it does not"}
                 : Note{positionOf(program.module, program.function(id).location),
                        with + " this gives True, and with anything past the cap it does not"},
             {position, "drop the upper bound, or warn or fail when it is exceeded"}}});
  }

  /// The variable of an initializer, such as `NEEDS_WORKAROUND`.
  std::string assignedIn(ir::FunctionId id) const {
    std::string names;
    const ir::Function &function = program.function(id);
    if (function.kind == ir::Function::Kind::Initializer && !function.callSites.empty())
      names = function.callSites.back().pointerName;
    return names;
  }

  const Program &program;
  const Definitions &definitions;
  Nobody nobody;
  Stage stage;
  std::vector<ir::FunctionId> functions;
  std::map<ir::FunctionId, std::map<Release, Trace>> traces;
  std::set<Release> named;
  std::set<ir::FunctionId> unfinished;
  Runtime *runtime = nullptr;
  Trace trace;
};

} // namespace

void checkPythonVersions(const Definitions &definitions, std::vector<Finding> &findings) {
  VersionRuns(definitions).run(findings);
}

} // namespace streamtidy
