// Parses once the headers that several units start with.

#include "driver/SharedHeaders.h"

#include "driver/Jobs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

namespace streamtidy::driver {

static auto members(PrecompiledHeader &x) {
  return std::tie(x.path, x.chain, x.inputs, x.testedMacros);
}

struct SharedHeaders::Node {
  Node *parent = nullptr;
  const Unit *unit = nullptr; ///< Any that passes through, for its flags.
  LeadingHeader header;       ///< Empty at a root, which stands for the forced includes.
  std::string key;
  std::map<std::string, std::unique_ptr<Node>> children;
  unsigned endingUnits = 0;
  bool isRequested = false;
  bool isPending = false;
  bool hasFailed = false;
  std::optional<PrecompiledHeader> result;

  bool isBelow(bool Node::*state) const {
    return parent && (parent->*state || parent->isBelow(state));
  }
};

SharedHeaders::SharedHeaders(Store store, FileStates &files, ParseOptions options)
    : store(std::move(store)), files(files), options(std::move(options)) {}

SharedHeaders::~SharedHeaders() = default;

SharedHeaders::Node &SharedHeaders::nodeAt(std::unique_ptr<Node> &slot, Node *parent,
                                           const Unit &unit, const LeadingHeader &header) {
  if (slot)
    return *slot;
  slot = std::make_unique<Node>(Node{parent, &unit, header});
  slot->key = parent ? Store::key(parent->key, header.directive)
                     : Store::key(buildIdentity(), unit.flags, options.skipsBodies);
  auto stored = store.loadAs<PrecompiledHeader>(slot->key);
  if (stored && files.allHold(stored->inputs) && files.allHold(stored->chain))
    slot->result = std::move(stored);
  return *slot;
}

void SharedHeaders::add(const Unit &unit, Eagerness eagerness) {
  Path &path = paths[&unit];
  path.headers = scanner.leadingHeaders(unit);
  path.nodes.push_back(&nodeAt(rootsByFlags[unit.flags], nullptr, unit, {}));
  for (const LeadingHeader &header : path.headers) {
    Node *parent = path.nodes.back();
    path.nodes.push_back(&nodeAt(parent->children[header.directive], parent, unit, header));
  }
  ++path.nodes.back()->endingUnits;
  if (eagerness != Eagerness::Nothing && !headerFor(unit))
    path.nodes.front()->isRequested = true;
  if (eagerness == Eagerness::AllLeadingHeaders)
    path.nodes.back()->isRequested = true;
}

/// Returns how many parses, of units or of chosen nodes, would start above `node` and pass through.
unsigned SharedHeaders::choose(Node &node, std::vector<Node *> &chosen) {
  unsigned parses = node.endingUnits;
  for (auto &[directive, child] : node.children)
    parses += choose(*child, chosen);
  if (node.result)
    return 0;
  // Writing and reading cost about half a parse, so two users gain only on the CUDA headers.
  unsigned enough = node.parent ? 3 : 2;
  bool isEmpty = !node.parent && !llvm::is_contained(node.unit->flags, "-include");
  if (isEmpty || (parses < enough && !node.isRequested))
    return parses;
  node.isPending = true;
  chosen.push_back(&node);
  return 1;
}

/// Runs in a job. Returns the encoded result, or nothing.
std::string SharedHeaders::precompileNode(const Node &node) const {
  std::string text;
  const Node *base = &node;
  for (; base && !base->result; base = base->parent)
    text.insert(0, base->header.directive);
  PrecompiledHeader header = base ? *base->result : PrecompiledHeader();
  ParseOptions onBase = options;
  onBase.precompiledHeader = header.path;

  // A name of its own, so that no other run replaces it under the headers that build on it.
  llvm::SmallString<128> output;
  llvm::sys::fs::createUniquePath(store.pathOf("%%%%%%%%%%%%%%%%.pch"), output, false);
  header.path = std::string(output);
  auto built = precompile(*node.unit, onBase, text, header.path);
  uint64_t hash = FileStates().hashOf(header.path);
  if (!built || hash == Absent)
    return {};
  mergeInputs(built->inputs, unpackInputs(header.inputs));
  header.inputs = packInputs(built->inputs);
  header.chain += packInputs({{header.path, hash}});
  llvm::append_range(header.testedMacros, built->testedMacros);
  std::string bytes = encode(header);
  store.save(node.key, bytes);
  return bytes;
}

size_t SharedHeaders::build(unsigned parallelism,
                            llvm::function_ref<void(size_t, size_t)> showProgress) {
  std::vector<Node *> waiting;
  for (auto &[flags, root] : rootsByFlags)
    choose(*root, waiting);
  size_t total = waiting.size();
  size_t finished = 0;
  size_t built = 0;
  while (!waiting.empty()) {
    std::vector<Node *> ready;
    llvm::copy_if(waiting, std::back_inserter(ready),
                  [](Node *node) { return !node->isBelow(&Node::isPending); });
    showProgress(finished, total);
    runJobs(
        ready.size(), parallelism,
        [&](size_t i) {
          return ready[i]->isBelow(&Node::hasFailed) ? "" : precompileNode(*ready[i]);
        },
        [&](size_t i, llvm::Expected<std::string> bytes) {
          Node &node = *ready[i];
          node.result = llvm::expectedToOptional(decodeReply<PrecompiledHeader>(std::move(bytes)));
          node.isPending = false;
          node.hasFailed = !node.result;
          built += node.result.has_value();
          showProgress(++finished, total);
        });
    llvm::erase_if(waiting, [](Node *node) { return !node->isPending; });
  }
  return built;
}

const PrecompiledHeader *SharedHeaders::headerFor(const Unit &unit) const {
  auto found = paths.find(&unit);
  if (found == paths.end())
    return nullptr;
  const Path &path = found->second;
  for (size_t depth = path.nodes.size(); depth-- > 0;) {
    const std::optional<PrecompiledHeader> &header = path.nodes[depth]->result;
    if (!header)
      continue;
    if (depth == 0)
      return &*header;
    const LeadingHeader &last = path.headers[depth - 1];
    Inputs read;
    for (const auto &[file, state] : unpackInputs(header->inputs))
      if (state > Present)
        read.emplace(absolutePath(file), state);
    if (llvm::none_of(last.openFiles,
                      [&](const std::string &file) { return read.contains(file); }) &&
        llvm::none_of(last.openGuards, [&](const std::string &guard) {
          return llvm::is_contained(header->testedMacros, guard);
        }))
      return &*header;
  }
  return nullptr;
}

} // namespace streamtidy::driver
