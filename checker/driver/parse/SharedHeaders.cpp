// Parses once the headers that several units start with.

#include "driver/parse/SharedHeaders.h"

#include "driver/parse/CommonHeaders.h"
#include "driver/run/Jobs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace streamtidy::driver {

static auto members(PrecompiledHeader &x) {
  return std::tie(x.path, x.chain, x.inputs, x.testedMacros, x.hoisted, x.flags, x.sensitivity);
}

namespace {

/// The last choice for a set of flags.
struct Choice {
  size_t unitCount = 0;
  Strings names;
};

auto members(Choice &x) { return std::tie(x.unitCount, x.names); }

std::string choiceKey(const std::string &root, int rank) {
  return Store::key(root, "hoisted " + std::to_string(rank));
}

std::string poolKey(const Strings &flags) { return Store::key(flags, std::string("pool")); }

Sensitivity combine(Sensitivity a, const Sensitivity &b) {
  llvm::append_range(a.identifiers, b.identifiers);
  llvm::sort(a.identifiers);
  llvm::append_range(a.soughtHeaders, b.soughtHeaders);
  return a;
}

} // namespace

FlagValues PrecompiledHeader::startFrom(const Unit &unit, ParseOptions &options,
                                        Inputs &found) const {
  options.precompiledHeader = path;
  options.hoisted = decode<Hoisted>(hoisted).value_or(Hoisted());
  found = unpackInputs(inputs);
  if (flags == unit.flags)
    return {};
  const OwnFlags own(unit.flags, flags);
  options.macros = own.macros;
  return own.significantFor(decode<Sensitivity>(sensitivity).value_or(Sensitivity()), found);
}

struct SharedHeaders::Node {
  Node *parent = nullptr;
  const Unit *unit = nullptr;      ///< Any that passes through, for its flags.
  std::string text;                ///< Empty at a root, which stands for the forced includes.
  Strings hoistedNames;            ///< Only in a root's `hoistings`.
  std::vector<const Unit *> group; ///< Likewise.
  std::string key;
  std::map<std::string, std::unique_ptr<Node>> children;
  std::vector<Node *> hoistings; ///< A unit takes the first of these children that it can.
  unsigned endingUnits = 0;
  bool isRequested = false;
  bool isPending = false;
  bool hasFailed = false;
  std::optional<PrecompiledHeader> result;

  bool isBelow(bool Node::*state) const {
    return parent && (parent->*state || parent->isBelow(state));
  }

  /// Whether precompiling it would save nothing.
  bool isEmpty() const {
    if (!parent)
      return !llvm::is_contained(unit->flags, "-include");
    for (const Node *above = parent; above; above = above->parent)
      for (const std::string &name : above->hoistedNames)
        if (text == "#include <" + name + ">\n")
          return true;
    return false;
  }
};

SharedHeaders::SharedHeaders(Store store, FileStates &files, IncludeScanner &scanner,
                             ParseOptions options)
    : store(std::move(store)), files(files), scanner(scanner), options(std::move(options)) {}

SharedHeaders::~SharedHeaders() = default;

SharedHeaders::Node &SharedHeaders::nodeAt(std::unique_ptr<Node> &slot, Node *parent,
                                           const Unit &unit, const std::string &text) {
  if (slot)
    return *slot;
  slot = std::make_unique<Node>(Node{parent, &unit, text});
  slot->key = parent ? Store::key(parent->key, unit.flags, text)
                     : Store::key(buildIdentity(), unit.flags, options.skipsBodies);
  auto stored = store.loadAs<PrecompiledHeader>(slot->key);
  if (stored && files.allHold(stored->inputs) && files.allHold(stored->chain))
    slot->result = std::move(stored);
  return *slot;
}

void SharedHeaders::pool(llvm::ArrayRef<const Unit *> units, const FlagValues &significant) {
  // So many earn headers of their own, chosen for them alone.
  constexpr size_t EnoughAlone = 8;
  std::map<Strings, std::vector<const Unit *>> groups;
  for (const Unit *unit : units)
    groups[unit->flags].push_back(unit);
  const auto join = [&](const Strings &flags, const Strings &common) {
    pools.try_emplace(flags, *groups.at(flags).front()).first->second.flags = common;
  };
  const auto isSignificant = [&](const std::string &value) { return significant.contains(value); };
  std::vector<Strings> rare;
  for (const auto &[flags, group] : groups) {
    // After an edit, the pool of the whole project still serves.
    const auto last = store.loadAs<Strings>(poolKey(flags));
    if (const OwnFlags own(flags, last.value_or(flags));
        last &&
        llvm::none_of(llvm::concat<const std::string>(own.folders, own.macros), isSignificant))
      join(flags, *last);
    else if (group.size() < EnoughAlone)
      rare.push_back(flags);
    else
      store.save(poolKey(flags), encode(flags));
  }
  for (const auto &[flags, common] : poolFlags(rare, significant)) {
    if (common != flags || !significant.empty())
      store.save(poolKey(flags), encode(common));
    join(flags, common);
  }
}

const Unit &SharedHeaders::pooled(const Unit &unit) const {
  const auto pool = pools.find(unit.flags);
  return pool == pools.end() ? unit : pool->second;
}

SharedHeaders::Node &SharedHeaders::rootOf(const Unit &unit) {
  return nodeAt(rootsByFlags[pooled(unit).flags], nullptr, pooled(unit), "");
}

void SharedHeaders::hoistFor(llvm::ArrayRef<const Unit *> units) {
  std::map<Strings, std::vector<const Unit *>> groups;
  for (const Unit *unit : units)
    groups[pooled(*unit).flags].push_back(unit);
  for (const auto &[flags, group] : groups)
    hoistForGroup(group);
}

SharedHeaders::Node &SharedHeaders::hoistingNode(const Strings &names,
                                                 llvm::ArrayRef<const Unit *> units) {
  Node &root = rootOf(*units.front());
  std::string text = includeIfPresent(names);
  Node &node = nodeAt(root.children[text], &root, *root.unit, text);
  node.hoistedNames = names;
  node.group = units;
  return node;
}

void SharedHeaders::hoistForGroup(llvm::ArrayRef<const Unit *> units) {
  Node &root = rootOf(*units.front());
  // After a few edits, what was chosen for the whole project still serves.
  if (auto last = store.loadAs<Choice>(choiceKey(root.key, 1));
      last && last->unitCount >= units.size() && hoistingNode(last->names, units).result) {
    root.hoistings.push_back(&hoistingNode(last->names, units));
    if (auto second = store.loadAs<Choice>(choiceKey(root.key, 2));
        second && hoistingNode(second->names, units).result)
      root.hoistings.push_back(&hoistingNode(second->names, units));
  } else if (Choice choice{units.size(), commonHeaders(units, scanner)}; !choice.names.empty()) {
    store.save(choiceKey(root.key, 1), encode(choice));
    root.hoistings.push_back(&hoistingNode(choice.names, units));
  }
}

void SharedHeaders::hoistAround(const std::map<const Unit *, Strings> &obstacles) {
  std::map<Strings, std::vector<const Unit *>> groups;
  for (const Unit *unit : llvm::make_first_range(obstacles))
    groups[pooled(*unit).flags].push_back(unit);
  for (const auto &[flags, units] : groups) {
    Choice choice{units.size(), commonHeaders(units, scanner)};
    for (const Unit *unit : units)
      llvm::erase_if(choice.names, [&](const std::string &name) {
        return llvm::is_contained(obstacles.at(unit), name);
      });
    if (choice.names.empty())
      continue;
    Node &root = rootOf(*units.front());
    store.save(choiceKey(root.key, 2), encode(choice));
    root.hoistings.push_back(&hoistingNode(choice.names, units));
  }
}

void SharedHeaders::add(const Unit &unit, Eagerness eagerness) {
  std::vector<Step> &path = paths[&unit];
  Node &root = rootOf(unit);
  path.push_back({&root});
  const auto hoisting = llvm::find_if(root.hoistings, [&](const Node *node) {
    return !store.load(Store::key(node->key, unit.file));
  });
  if (hoisting != root.hoistings.end()) {
    // The forced includes get a header of their own, so that they do not count as hoisted.
    root.isRequested = (*hoisting)->isRequested = true;
    path.push_back({*hoisting});
  }
  const std::string flags = Store::key(unit.flags);
  for (LeadingHeader &header : scanner.leadingHeaders(unit)) {
    Node *parent = path.back().node;
    Node &node = nodeAt(parent->children[flags + header.directive], parent, unit, header.directive);
    path.push_back({&node, std::move(header)});
  }
  ++path.back().node->endingUnits;
  if (eagerness != Eagerness::Nothing && !headerFor(unit))
    root.isRequested = true;
  if (eagerness == Eagerness::AllLeadingHeaders)
    for (const Step &step : llvm::reverse(path))
      if (!step.node->isEmpty()) {
        step.node->isRequested = true;
        break;
      }
}

void SharedHeaders::noteRefusal(const Unit &unit) const {
  for (const Step &step : paths.at(&unit))
    if (!step.node->hoistedNames.empty())
      store.save(Store::key(step.node->key, unit.file), "");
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
  if ((parses < enough && !node.isRequested) || node.isEmpty())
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
    text.insert(0, base->text);
  PrecompiledHeader header = base ? *base->result : PrecompiledHeader();
  ParseOptions onBase = options;
  Inputs baseInputs;
  if (base && !header.startFrom(*node.unit, onBase, baseInputs).empty())
    return {};

  // A name of its own, so that no other run replaces it under the headers that build on it.
  llvm::SmallString<128> output;
  llvm::sys::fs::createUniquePath(store.pathOf("%%%%%%%%%%%%%%%%.pch"), output, false);
  header.path = std::string(output);
  Placement placement = node.hoistedNames.empty() ? Placement::InPlace : Placement::Hoisted;
  if (placement == Placement::Hoisted)
    text = includeIfPresent(withoutInactive(node.hoistedNames, node.group, scanner));
  auto built = precompile(*node.unit, onBase, text, placement, header.path);
  if (!built && placement == Placement::InPlace)
    built = precompile(*node.unit, onBase, text, Placement::InPlaceUninstantiated, header.path);
  uint64_t hash = FileStates().hashOf(header.path);
  if (!built || hash == Absent)
    return {};
  mergeInputs(built->inputs, baseInputs);
  header.inputs = packInputs(built->inputs);
  header.chain += packInputs({{header.path, hash}});
  llvm::append_range(header.testedMacros, built->testedMacros);
  if (!built->hoisted.files.empty())
    header.hoisted = encode(built->hoisted);
  header.flags = node.unit->flags;
  if (node.parent && placement != Placement::Hoisted)
    header.sensitivity.clear();
  else
    header.sensitivity = encode(combine(
        decode<Sensitivity>(header.sensitivity).value_or(Sensitivity()), built->sensitivity));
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
  auto path = paths.find(&unit);
  if (path == paths.end())
    return nullptr;
  for (const auto &[node, last] : llvm::reverse(path->second)) {
    if (!node->result)
      continue;
    const PrecompiledHeader &header = *node->result;
    auto isOpen = [&](llvm::StringRef file) {
      return llvm::any_of(last.openFiles, [&](const std::string &open) {
        return llvm::sys::path::filename(open) == llvm::sys::path::filename(file) &&
               open == absolutePath(file);
      });
    };
    bool readsOpenFile =
        !forEachInput(header.inputs, "", [&](llvm::StringRef file, uint64_t state) {
          return state <= Present || !isOpen(file);
        });
    if (!readsOpenFile && llvm::none_of(last.openGuards, [&](const std::string &guard) {
          return llvm::is_contained(header.testedMacros, guard);
        }))
      return &header;
  }
  return nullptr;
}

} // namespace streamtidy::driver
