// What a check reports, in terms that need neither Clang nor the IR.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace streamtidy {

struct SourcePosition {
  std::string file; ///< Absolute.
  uint32_t line = 0;
  uint32_t column = 0;
  uint32_t offset = 0;

  auto operator<=>(const SourcePosition &) const = default;
};

struct Edit {
  std::string file;
  uint32_t offset = 0;
  uint32_t length = 0;
  std::string replacement;

  auto operator<=>(const Edit &) const = default;
};

struct Note {
  SourcePosition position;
  std::string message; ///< Empty if folded: it is not shown, but filters and baselines know it.
  /// It marks one of the finding's operations, so a NOLINT there suppresses the finding.
  bool isOperation = false;
  std::vector<Edit> fix;     ///< Needs judgement: applied only by --fix-notes.
  bool isAssumption = false; ///< It says what a caller that no file shows is taken to do.
};

/// The operations around a finding, on one path, in the order in which the host makes them.
struct Diagram {
  struct Step {
    enum class Kind : uint8_t { Work, Record, Wait, Assumed };

    Kind kind = Kind::Work;
    uint32_t lane = 0;
    SourcePosition position;
    std::string label; ///< The callee; empty for a statement that calls nothing.
    std::string detail;
    bool isKey = false; ///< It is one of the finding's own operations.
  };
  /// Between two steps. A lane orders its own steps without one.
  struct Edge {
    uint32_t from = 0;
    uint32_t to = 0;
    bool isMissing = false;
  };

  std::vector<std::string> lanes; ///< The host, then the streams.
  std::vector<Step> steps;
  std::vector<Edge> edges;
};

struct Finding {
  std::string check;
  SourcePosition position;
  std::string message;
  std::string function; ///< The qualified name of the function that holds `position`.
  std::vector<Note> notes;
  std::vector<Edit> fix; ///< Safe: applied by --fix.
  Diagram diagram;       ///< Empty if its check does not run with streams.

  std::vector<Note> shownNotes() const {
    std::vector<Note> shown = notes;
    std::erase_if(shown, [](const Note &note) { return note.message.empty(); });
    return shown;
  }
};

} // namespace streamtidy
