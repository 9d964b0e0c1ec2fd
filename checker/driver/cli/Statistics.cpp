// Everything is ranked, so that the first lines show where a model or a fix would help most.

#include "driver/cli/Statistics.h"

#include "driver/cli/Summary.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace streamtidy::driver {
namespace {

using Counts = std::map<std::string, uint64_t>;

void addCounts(Counts &total, const Counts &more) {
  for (const auto &[name, count] : more)
    total[name] += count;
}

std::vector<std::pair<std::string, uint64_t>> rank(const Counts &counts) {
  std::vector<std::pair<std::string, uint64_t>> ranked(counts.begin(), counts.end());
  llvm::stable_sort(ranked, [](const auto &a, const auto &b) { return a.second > b.second; });
  return ranked;
}

void printRanking(llvm::StringRef title, const Counts &counts, llvm::raw_ostream &os) {
  constexpr size_t MaxShown = 40;
  if (counts.empty())
    return;
  const auto ranked = rank(counts);
  os << title << ":\n";
  for (const auto &[name, count] : llvm::ArrayRef(ranked).take_front(MaxShown))
    os << llvm::formatv("{0,8}  {1}\n", count, name);
  if (ranked.size() > MaxShown)
    os << "          and " << ranked.size() - MaxShown << " more\n";
}

/// A place in a header may come from several units, and hides the same things in each.
std::map<std::string, std::vector<Concession>> placesByReason(const Execution &execution) {
  std::map<std::pair<std::string, SourcePosition>, Concession> places;
  for (const Outcome &outcome : execution.outcomes)
    for (const Concession &each : outcome.analysis.statistics.concessions)
      if (const auto [known, isNew] = places.try_emplace({each.reason, each.position}, each);
          !isNew) {
        known->second.times += each.times;
        known->second.hidden = std::max(known->second.hidden, each.hidden);
      }
  std::map<std::string, std::vector<Concession>> reasons;
  for (const Concession &place : llvm::make_second_range(places))
    reasons[place.reason].push_back(place);
  return reasons;
}

void printConcessions(const Plan &plan, const Execution &execution, llvm::raw_ostream &os) {
  constexpr size_t PlacesShown = 5;
  const auto sortByHidden = [](std::vector<Concession> &all) {
    std::ranges::stable_sort(all, std::greater(), [](const Concession &each) {
      return std::pair(each.hidden, each.times);
    });
  };
  auto reasons = placesByReason(execution);
  std::vector<Concession> totals;
  for (auto &[reason, places] : reasons) {
    sortByHidden(places);
    Concession &total = totals.emplace_back(Concession{reason});
    for (const Concession &place : places) {
      total.hidden += place.hidden;
      total.times += place.times;
    }
  }
  sortByHidden(totals);
  if (!totals.empty())
    os << "Guesses and limits, by the operations, uses of memory and resources that they hide:\n"
       << "  hidden     times\n";
  for (const Concession &total : totals) {
    os << llvm::formatv("{0,8}{1,10}  {2}\n", total.hidden, total.times, total.reason);
    const llvm::ArrayRef<Concession> places = reasons[total.reason];
    for (const Concession &place : places.take_front(PlacesShown))
      os << llvm::formatv("{0,8}{1,10}    {2}:{3}:{4} in {5}\n", place.hidden, place.times,
                          report::relativePath(place.position.file, plan.root), place.position.line,
                          place.position.column, place.function);
    if (places.size() > PlacesShown)
      os.indent(22) << "and " << countOf(places.size() - PlacesShown, "more place") << '\n';
  }
}

void printSkeleton(const Statistics &total, llvm::raw_ostream &os) {
  constexpr size_t MostModels = 5;
  std::vector<llvm::StringRef> models;
  for (const auto &[callee, count] : rank(total.withholdingCallees))
    if (const auto model = total.modelSketches.find(callee);
        model != total.modelSketches.end() && models.size() < MostModels)
      models.emplace_back(model->second);
  if (!models.empty())
    os << "A file for --models to start from. Its effects are guesses from signatures; correct "
          "them:\n---\nversion: 1\nfunctions:\n"
       << llvm::join(models, "") << "...\n";
}

} // namespace

Counts spentBudgets(const Execution &execution) {
  Counts counts;
  for (const Outcome &outcome : execution.outcomes)
    for (const std::string &function : outcome.analysis.statistics.spentBudgets)
      ++counts[function];
  return counts;
}

void printStatistics(const Plan &plan, const Execution &execution, llvm::raw_ostream &os) {
  Statistics total;
  Counts unknownConstructs;
  for (const Outcome &outcome : execution.outcomes) {
    total.entryPoints += outcome.analysis.statistics.entryPoints;
    total.steps += outcome.analysis.statistics.steps;
    addCounts(total.withholdingCallees, outcome.analysis.statistics.withholdingCallees);
    total.modelSketches.insert(outcome.analysis.statistics.modelSketches.begin(),
                               outcome.analysis.statistics.modelSketches.end());
    addCounts(unknownConstructs, outcome.unknownConstructs);
  }
  os << "Units: " << execution.cachedOutcomes << " cached, " << execution.storedModules
     << " from stored IR, " << execution.parsed << " parsed (" << execution.parsedFromSharedHeaders
     << " from shared headers, " << execution.headersPrecompiled << " precompiled)\n"
     << "Analysis: " << countOf(total.entryPoints, "entry point") << ", "
     << countOf(total.steps, "step") << '\n';
  if (execution.programs > 0)
    os << "Linked into " << countOf(execution.programs, "program") << '\n';
  if (execution.cachedNeighbours > 0)
    os << "Linked with " << countOf(execution.cachedNeighbours, "file") << " from the cache\n";
  printRanking("Units that were parsed again, without hoisted headers", execution.refusals, os);
  printRanking("Entry points that spent their budget", spentBudgets(execution), os);
  printRanking("Unseen callees that may have hidden findings", total.withholdingCallees, os);
  printRanking("Constructs treated as unknown", unknownConstructs, os);
  printConcessions(plan, execution, os);
  printSkeleton(total, os);
}

} // namespace streamtidy::driver
