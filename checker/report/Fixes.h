// Chooses, combines and exports the edits that findings carry.

#pragma once

#include "report/Report.h"
#include "report/Sources.h"

#include <map>

namespace streamtidy::report {

/// Gives inserted lines the line ending of their file.
void matchLineEndings(Finding &finding, Sources &sources);

/// The safe fix; else, as in clang-tidy, the fix of a note if only one has any. May be null.
const std::vector<Edit> *chooseFix(const Finding &finding, bool fromNotes);

class FixSet {
public:
  explicit FixSet(Sources &sources) : sources(sources) {}

  /// Takes all of the edits, or none if one overlaps an earlier edit or lies outside its file.
  bool add(const std::vector<Edit> &fix);
  /// The new text of each file.
  std::map<std::string, std::string> editedFiles() const;

private:
  Sources &sources;
  std::vector<Edit> edits;
};

/// The YAML that clang-apply-replacements reads.
std::string exportFixes(const Report &report, const std::string &mainFile);

} // namespace streamtidy::report
