// A path may hold thousands of operations. Drawn are the finding's own, and the few nearest that
// order their streams or run on them.

#include "checks/drawing/Drawing.h"

#include "checks/common/Naming.h"
#include "checks/common/RaceWording.h"
#include "cuda/contract/Contract.h"
#include "cuda/order/History.h"

namespace streamtidy {
namespace {

using engine::History;
using engine::Site;
using engine::Value;
using EventKind = History::Event::Kind;
using Step = Diagram::Step;

constexpr size_t MostWaitsBefore = 1;
constexpr size_t MostWaitsBetween = 5;
constexpr size_t MostWorkBetween = 2;

std::string describeAccess(engine::Mode mode, const std::string &buffer) {
  return mode == engine::Mode::None ? "" : (noun(mode) + " of " + buffer).str();
}

class Drawing {
public:
  Drawing(const engine::Context &context, engine::FrameId seenFrom)
      : context(context), history(*engine::Machine::of(context).history), seenFrom(seenFrom) {}

  struct Key {
    History::Index event; ///< 0 if it has none, as for a load.
    Site site;
    std::string detail;
  };

  std::map<Value, std::string> names;

  /// A last key without an event comes after `end`, and any other before everything. Returns the
  /// step of each.
  std::vector<uint32_t> draw(llvm::ArrayRef<Key> keys, History::Index end = 0) {
    std::set<History::Index> chosen;
    for (const Key &key : keys)
      if (key.event)
        chosen.insert(key.event);
    if (!chosen.empty())
      addSurroundings(chosen, std::max(end, *chosen.rbegin()));

    std::vector<uint32_t> steps(keys.size());
    for (const auto &[number, key] : llvm::enumerate(keys.drop_back()))
      if (!key.event)
        steps[number] = addStep({key.site});
    for (const History::Index index : chosen)
      addEvent(index);
    if (!keys.back().event)
      steps.back() = addStep({keys.back().site});
    for (const auto &[step, key] : llvm::zip_equal(steps, keys)) {
      if (key.event)
        step = stepsOfEvents.at(key.event);
      diagram.steps[step].isKey = true;
      if (!key.detail.empty())
        diagram.steps[step].detail = key.detail;
    }
    return steps;
  }

  /// Work of a caller that no file shows. Its lane is shared with a stream of that name.
  uint32_t addAssumed(const std::string &lane, std::string label, std::string detail) {
    const uint32_t index = llvm::find(diagram.lanes, lane) - diagram.lanes.begin();
    if (index == diagram.lanes.size())
      diagram.lanes.push_back(lane);
    unclaimedLane = index;
    diagram.steps.push_back(
        {Step::Kind::Assumed, index, {}, std::move(label), std::move(detail), true});
    return diagram.steps.size() - 1;
  }

  Diagram diagram{{"the host"}};

private:
  void addSurroundings(std::set<History::Index> &chosen, History::Index end) {
    const History::Index first = *chosen.begin();
    std::set<std::optional<Value>> streams;
    for (const History::Index index : chosen)
      streams.insert(history[index].stream);
    const std::vector<History::Index> path = history.dominators(first, end);
    std::map<Value, History::Index> lastRecords;
    for (const History::Index index : path) {
      const History::Event &event = history[index];
      if (event.kind == EventKind::Record)
        lastRecords[*event.subject] = index;
      else if (event.subject && lastRecords.contains(*event.subject))
        recordsOfWaits[index] = lastRecords.at(*event.subject);
    }

    size_t before = 0;
    size_t waits = 0;
    size_t work = 0;
    const std::set<History::Index> keys = chosen;
    for (const History::Index index : llvm::reverse(path)) {
      const History::Event &event = history[index];
      const auto record = recordsOfWaits.find(index);
      const bool hasRecord = record != recordsOfWaits.end();
      // A download to pageable memory waits without promising to.
      const bool isOwnWait =
          llvm::any_of(keys, [&](History::Index key) { return history[key].site == event.site; });
      const bool isRelated =
          event.kind == EventKind::HostWait
              ? !isOwnWait
              : event.stream && (streams.contains(event.stream) ||
                                 (hasRecord && streams.contains(history[record->second].stream)));
      if (!isRelated || keys.contains(index))
        continue;
      const bool isWanted =
          event.kind == EventKind::Work ? index > first && ++work <= MostWorkBetween
          : index > first               ? ++waits <= MostWaitsBetween
                          : event.kind == EventKind::Wait && ++before <= MostWaitsBefore;
      if (isWanted)
        chosen.insert(index);
      if (isWanted && hasRecord)
        chosen.insert(record->second);
    }
  }

  std::string nameOf(const engine::Operation &operation) {
    const auto [entry, isNew] = names.try_emplace(*operation.stream);
    if (isNew)
      entry->second = describeStream(context, operation, seenFrom);
    return entry->second;
  }

  uint32_t laneOf(const engine::Operation &operation) {
    if (!operation.stream)
      return 0;
    const auto [entry, isNew] = lanes.try_emplace(*operation.stream, diagram.lanes.size());
    if (isNew && unclaimedLane && diagram.lanes[*unclaimedLane] == nameOf(operation))
      entry->second = *std::exchange(unclaimedLane, std::nullopt);
    else if (isNew)
      diagram.lanes.push_back(nameOf(operation));
    return entry->second;
  }

  uint32_t addStep(const engine::Operation &operation) {
    const Site site = visibleSite(context, operation.site);
    std::string label = describeCall(context, site);
    std::erase(label, '\'');
    diagram.steps.push_back({Step::Kind::Work, laneOf(operation),
                             positionOf(context.program.module, site.instruction->location),
                             std::move(label)});
    return diagram.steps.size() - 1;
  }

  std::string describeSubject(const History::Event &event) {
    if (!event.subject)
      return "the device";
    if (streamTraits(context, *event.subject).isStream)
      return nameOf({event.site, event.subject});
    const std::string name = nameAt(context, *event.subject, "", event.site, seenFrom);
    return name.empty() ? "an event" : quoted(name);
  }

  void addEvent(History::Index index) {
    const History::Event &event = history[index];
    const uint32_t step = stepsOfEvents[index] = addStep(event);
    if (event.kind == EventKind::Call || event.kind == EventKind::Work)
      return;
    const bool isRecord = event.kind == EventKind::Record;
    diagram.steps[step].kind = isRecord ? Step::Kind::Record : Step::Kind::Wait;
    diagram.steps[step].detail = (isRecord ? "records " : "waits for ") + describeSubject(event);
    if (isRecord || !event.subject)
      return;
    if (const auto record = recordsOfWaits.find(index);
        record != recordsOfWaits.end() && stepsOfEvents.contains(record->second))
      return diagram.edges.push_back({stepsOfEvents.at(record->second), step});
    if (const auto lane = lanes.find(*event.subject); lane != lanes.end())
      for (uint32_t earlier = step; earlier-- > 0;)
        if (diagram.steps[earlier].lane == lane->second)
          return diagram.edges.push_back({earlier, step});
  }

  const engine::Context &context;
  const History &history;
  engine::FrameId seenFrom;
  std::map<Value, uint32_t> lanes;
  std::optional<uint32_t> unclaimedLane;
  std::map<History::Index, History::Index> recordsOfWaits;
  std::map<History::Index, uint32_t> stepsOfEvents;
};

} // namespace

Diagram drawRace(const engine::Context &context, const engine::Race &race) {
  const History *history = engine::Machine::of(context).history;
  if (!history)
    return {};
  const auto &[earlier, later] = std::tie(race.earlier, race.later);
  const RaceNames names(context, race);
  Drawing drawing(context, commonFrame(context, earlier.site.frame, later.site.frame));
  drawing.names[*earlier.stream] = names.earlier;
  if (later.stream)
    drawing.names[*later.stream] = names.later;
  const std::vector<uint32_t> steps =
      drawing.draw({{history->find(earlier.site, earlier.serial), earlier.site,
                     describeAccess(earlier.mode, names.buffer)},
                    {later.stream ? history->find(later.site) : 0, later.site,
                     describeAccess(later.mode, names.buffer)}},
                   race.state ? History::latest(*race.state) : 0);
  drawing.diagram.edges.push_back({steps[0], steps[1], true});
  return std::move(drawing.diagram);
}

Diagram drawContract(const engine::Context &context, const engine::Use &use, bool isCallerEarlier) {
  const engine::Machine &machine = engine::Machine::of(context);
  if (!machine.history)
    return {};
  const std::string &stream = machine.contract->streamName();
  const std::string buffer =
      use.mode == engine::Mode::None ? "its memory" : describeBuffer(context, use, 0);
  Drawing drawing(context, 0);
  const auto addCaller = [&] {
    return drawing.addAssumed(stream.empty() ? "the caller's stream" : stream,
                              isCallerEarlier ? "the caller, before" : "the caller, afterwards",
                              "use of " + buffer);
  };
  const uint32_t before = isCallerEarlier ? addCaller() : 0;
  const uint32_t work = drawing.draw({{use.stream ? machine.history->find(use.site) : 0, use.site,
                                       describeAccess(use.mode, buffer)}})[0];
  // An unseen callee that was given the default stream.
  if (!use.stream) {
    drawing.diagram.steps[work].lane = drawing.diagram.lanes.size();
    drawing.diagram.lanes.emplace_back("the default stream");
  }
  drawing.diagram.edges.push_back(isCallerEarlier ? Diagram::Edge{before, work, true}
                                                  : Diagram::Edge{work, addCaller(), true});
  return std::move(drawing.diagram);
}

Diagram drawOperations(const engine::Context &context, Site main, llvm::ArrayRef<Site> others,
                       engine::FrameId seenFrom) {
  const History *history = engine::Machine::of(context).history;
  if (!history)
    return {};
  std::vector<Drawing::Key> keys;
  for (const Site site : others)
    if (site != main)
      keys.push_back({history->find(site), site});
  keys.push_back({history->find(main), main});
  Drawing drawing(context, seenFrom);
  drawing.draw(keys);
  return std::move(drawing.diagram);
}

} // namespace streamtidy
