// Copies tree-sitter's tree, in which each step to a child costs a search.

#include "frontend/python/Syntax.h"

#include <tree_sitter/api.h>

#include <memory>

extern "C" const TSLanguage *tree_sitter_python(); // NOLINT(readability-identifier-naming)

namespace streamtidy::frontend::python {
namespace {

/// Everything that reads the tree recurses, so what lies deeper becomes an unknown construct.
constexpr unsigned DeepestNode = 400;

const Node Empty;

Node copy(TSTreeCursor &cursor, llvm::StringRef source, unsigned depth) {
  const TSNode original = ts_tree_cursor_current_node(&cursor);
  const TSPoint start = ts_node_start_point(original);
  const uint32_t offset = ts_node_start_byte(original);
  Node node{.kind = depth < DeepestNode ? ts_node_type(original) : "deeply nested code",
            .field = ts_tree_cursor_current_field_name(&cursor),
            .text = source.slice(offset, ts_node_end_byte(original)),
            .line = start.row + 1,
            .column = start.column + 1,
            .offset = offset,
            .hasError = ts_node_has_error(original)};
  if (depth == DeepestNode || !ts_tree_cursor_goto_first_child(&cursor))
    return node;
  const bool keepsTokens = node.is("slice") || node.kind.ends_with("_operator") ||
                           node.is("augmented_assignment") || node.is("yield");
  node.children.reserve(ts_node_named_child_count(original) + keepsTokens);
  do {
    const TSNode child = ts_tree_cursor_current_node(&cursor);
    if (ts_node_has_error(child) ||
        (!ts_node_is_extra(child) && (keepsTokens || ts_node_is_named(child))))
      node.children.push_back(copy(cursor, source, depth + 1));
  } while (ts_tree_cursor_goto_next_sibling(&cursor));
  ts_tree_cursor_goto_parent(&cursor);
  return node;
}

} // namespace

const Node *Node::find(llvm::StringRef role) const {
  const auto matching = all(role);
  return matching.empty() ? nullptr : &*matching.begin();
}

const Node &Node::operator[](llvm::StringRef role) const {
  const Node *child = find(role);
  return child ? *child : Empty;
}

const Node &Node::first() const { return children.empty() ? Empty : children.front(); }

void Node::walk(llvm::function_ref<bool(const Node &)> visit) const {
  if (visit(*this))
    for (const Node &child : children)
      child.walk(visit);
}

bool Node::any(llvm::function_ref<bool(const Node &)> predicate) const {
  return predicate(*this) ||
         llvm::any_of(children, [&](const Node &child) { return child.any(predicate); });
}

Node parseSyntax(llvm::StringRef source, llvm::ArrayRef<Span> spans) {
  std::vector<TSRange> ranges;
  uint32_t row = 0, counted = 0;
  const auto pointAt = [&](uint32_t offset) {
    row += source.slice(std::exchange(counted, offset), offset).count('\n');
    return TSPoint{row, 0};
  };
  for (const Span &span : spans)
    ranges.push_back({pointAt(span.begin), pointAt(span.end), static_cast<uint32_t>(span.begin),
                      static_cast<uint32_t>(span.end)});
  const std::unique_ptr<TSParser, decltype(&ts_parser_delete)> parser(ts_parser_new(),
                                                                      ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_python());
  ts_parser_set_included_ranges(parser.get(), ranges.data(), ranges.size());
  const std::unique_ptr<TSTree, decltype(&ts_tree_delete)> tree(
      ts_parser_parse_string(parser.get(), nullptr, source.data(), source.size()), ts_tree_delete);
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree.get()));
  Node root = copy(cursor, source, 0);
  ts_tree_cursor_delete(&cursor);
  return root;
}

const Node &firstError(const Node &node) {
  const auto broken = llvm::find_if(node.children, std::mem_fn(&Node::hasError));
  return broken == node.children.end() ? node : firstError(*broken);
}

llvm::StringRef parameterName(const Node &parameter) {
  if (parameter.is("positional_separator"))
    return "";
  if (parameter.is("typed_parameter"))
    return parameter.first().text;
  return parameter.find("name") ? parameter["name"].text : parameter.text;
}

} // namespace streamtidy::frontend::python
