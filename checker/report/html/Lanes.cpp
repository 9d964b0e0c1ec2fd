// A row holds one step, so an edge that runs along its rows and down between two lanes crosses no
// box. Text is HTML inside the drawing, which lets the browser shorten it.

#include "report/html/Lanes.h"

#include "report/html/Markup.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace streamtidy::report {
namespace {

using llvm::formatv;
using Step = Diagram::Step;

constexpr int BoxWidth = 184;
constexpr int EmptyLaneWidth = 72;
constexpr int BoxHeight = 44;
constexpr int HeadHeight = 36;
constexpr int RowHeight = 58;
constexpr int Gap = 48;
constexpr int Corner = 8;
constexpr size_t LongestLabel = 120;

/// For a finding that is not about streams: its places, leading up to the warning.
Diagram hostOnly(const Finding &finding) {
  Diagram diagram{{"the host"}};
  for (const Note &note : finding.shownNotes())
    if (note.position != finding.position && !note.position.file.empty())
      diagram.steps.push_back({.position = note.position, .detail = note.message});
  diagram.steps.push_back({.position = finding.position, .detail = finding.message, .isKey = true});
  return diagram;
}

llvm::StringRef classOf(Step::Kind kind) {
  switch (kind) {
  case Step::Kind::Work:
    return "work";
  case Step::Kind::Record:
  case Step::Kind::Wait:
    return "order";
  case Step::Kind::Assumed:
    return "assumed";
  }
  return "";
}

class LaneWriter {
public:
  LaneWriter(const Diagram &diagram, Sources &sources, llvm::raw_ostream &os)
      : diagram(diagram), sources(sources), os(os) {
    for (uint32_t lane = 0; lane < diagram.lanes.size(); ++lane) {
      const bool isUsed =
          llvm::any_of(diagram.steps, [&](const Step &step) { return step.lane == lane; });
      const int width = diagram.lanes.size() == 1 ? 2 * BoxWidth
                        : isUsed                  ? BoxWidth
                                                  : EmptyLaneWidth;
      const int left =
          lanes.empty() ? 0 : lanes.back().right() + (lanes.back().width < BoxWidth ? Corner : Gap);
      lanes.push_back({left, width});
    }
  }

  void write() {
    const int height = top(diagram.steps.size());
    os << formatv("<figure><svg width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\">\n",
                  lanes.back().right(), height);
    for (const auto &[lane, name] : llvm::zip_equal(lanes, diagram.lanes)) {
      os << formatv("<path class=\"lane\" d=\"M{0} {1}V{2}\"/>", lane.left + lane.width / 2,
                    HeadHeight, height);
      writeBox(lane, 0, HeadHeight, "head", name, escaped(name));
    }
    for (const auto &[number, edge] : llvm::enumerate(diagram.edges))
      writeEdge(edge, number);
    for (const auto &[row, step] : llvm::enumerate(diagram.steps))
      writeStep(row, step);
    os << "</svg></figure>\n";
  }

private:
  struct Lane {
    int left;
    int width;
    int right() const { return left + width; }
  };

  static int top(size_t row) { return HeadHeight + RowHeight - BoxHeight + int(row) * RowHeight; }

  void writeBox(const Lane &lane, int y, int height, const llvm::Twine &classes,
                llvm::StringRef tooltip, llvm::StringRef markup) {
    os << formatv("<foreignObject x=\"{0}\" y=\"{1}\" width=\"{2}\" height=\"{3}\">"
                  "<div class=\"{4}\" title=\"{5}\">{6}</div></foreignObject>\n",
                  lane.left, y, lane.width, height, classes.str(), escaped(tooltip), markup);
  }

  void writeStep(size_t row, const Step &step) {
    const SourcePosition &at = step.position;
    const llvm::StringRef label =
        step.label.empty() ? sources.lineAt(at).trim().take_front(LongestLabel) : step.label;
    const std::string line = at.line > 0 ? std::to_string(at.line) : "";
    const std::string place =
        line.empty() ? "" : (llvm::sys::path::filename(at.file) + ":" + line).str();
    writeBox(
        lanes[step.lane], top(row), BoxHeight,
        "step " + classOf(step.kind) + (step.isKey ? " key" : ""),
        (label + "\n" + step.detail + "\n" + place).str(),
        formatv("<b>{0}</b><i>{1}</i><span>{2}</span>", escaped(label), line, escaped(step.detail))
            .str());
  }

  void writeEdge(const Diagram::Edge &edge, size_t number) {
    const Lane &from = lanes[diagram.steps[edge.from].lane];
    const Lane &to = lanes[diagram.steps[edge.to].lane];
    if (&from == &to)
      return;
    const int way = to.left > from.left ? 1 : -1;
    const int end = way > 0 ? to.left : to.right();
    // Edges in one gap keep apart, with the missing one in the middle.
    const int x = end - way * Gap / 2 + (edge.isMissing ? 0 : number % 2 ? -Corner : Corner);
    const int first = top(edge.from) + BoxHeight / 2;
    const int last = top(edge.to) + BoxHeight / 2;
    os << formatv(
        "<path class=\"edge {0}\" d=\"M{1} {2}H{3}q{4} 0 {4} {5}V{6}q0 {5} {4} {5}H{7}\"/>\n",
        edge.isMissing ? "missing" : "exists", way > 0 ? from.right() : from.left, first,
        x - way * Corner, way * Corner, Corner, last - Corner, end - way);
    if (edge.isMissing)
      os << formatv("<use href=\"#cross\" x=\"{0}\" y=\"{1}\"/>\n", x, (first + last) / 2);
  }

  const Diagram &diagram;
  Sources &sources;
  llvm::raw_ostream &os;
  std::vector<Lane> lanes;
};

} // namespace

void writeLanes(const Finding &finding, Sources &sources, llvm::raw_ostream &os) {
  const Diagram diagram = finding.diagram.steps.empty() ? hostOnly(finding) : finding.diagram;
  LaneWriter(diagram, sources, os).write();
}

} // namespace streamtidy::report
