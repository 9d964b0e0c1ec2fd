// Decides which findings are shown and which fail the run, by clang-tidy's rules.

#include "report/Filter.h"

#include <clang-tidy/GlobList.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

namespace streamtidy::report {
namespace {

bool matches(llvm::StringRef pattern, llvm::StringRef file) {
  return !pattern.empty() && llvm::Regex(pattern).match(file);
}

bool passesLineFilter(const SourcePosition &position, const FilterOptions &options) {
  for (const FilterOptions::Lines &lines : options.lineFilter)
    if (position.file.ends_with(lines.fileSuffix))
      return lines.ranges.empty() || llvm::any_of(lines.ranges, [&](auto range) {
               return range.first <= position.line && position.line <= range.second;
             });
  return options.lineFilter.empty();
}

} // namespace

bool passesFilters(const Finding &finding, const FilterOptions &options,
                   llvm::function_ref<bool(llvm::StringRef)> wasAskedFor) {
  auto holdsSomewhere = [&](auto predicate) {
    return predicate(finding.position) ||
           llvm::any_of(finding.notes, [&](const Note &note) { return predicate(note.position); });
  };
  return holdsSomewhere([&](const SourcePosition &position) {
           return wasAskedFor(position.file) ||
                  (matches(options.headerFilter, position.file) &&
                   !matches(options.excludeHeaderFilter, position.file));
         }) &&
         holdsSomewhere(
             [&](const SourcePosition &position) { return passesLineFilter(position, options); });
}

bool isPromotedToError(const Finding &finding, const FilterOptions &options) {
  return clang::tidy::GlobList(options.warningsAsErrors).contains(finding.check);
}

} // namespace streamtidy::report
