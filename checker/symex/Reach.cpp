// A walk over memory that takes both sides of every merge.

#include "symex/Reach.h"

namespace streamtidy::engine {

void Reach::add(Value value, int64_t bytes) {
  queue.emplace_back(value, bytes);
  while (!queue.empty()) {
    while (!queue.empty()) {
      const auto [next, length] = queue.pop_back_val();
      visit(next, length);
    }
    for (const Memory::Entry &object : state.memory.objects()) {
      const Node &node = values[object.base];
      if (node.kind == Kind::Hidden && !node.terms.empty() && !regions.contains(object.base.id) &&
          contains(node.operand(0)))
        enqueue(object.base);
    }
  }
}

void Reach::enqueue(Value value) { queue.emplace_back(value, Cell::Endless); }

void Reach::visit(Value value, int64_t bytes) {
  const Address at = values.split(value);
  if (at.base == Value{} || at.base == values.zeroPage())
    return;
  const bool isAll = bytes == Cell::Endless || at.variable != Value{};
  const Interval region = isAll ? Interval{} : Interval{at.constant, at.constant + bytes - 1};
  auto [entry, isNew] = regions.try_emplace(at.base.id);
  if (llvm::any_of(entry->second, [&](Interval known) { return known.meet(region) == region; }))
    return;
  entry->second.push_back(region);
  if (isNew)
    reached.push_back(at.base);

  const Node &node = values[at.base];
  if (node.kind == Kind::Select)
    for (const size_t side : {1, 2})
      queue.emplace_back(values.add(node.operand(side), values.subtract(value, at.base)), bytes);
  for (Value candidate : values.traits(at.base).candidates)
    enqueue(candidate);
  if (const Cells *cells = state.memory.find(at.base))
    for (const Cell &cell : *cells)
      if (cell.offset <= region.high && cell.end() > region.low)
        queue.emplace_back(cell.value, cell.isMirror ? cell.size : Cell::Endless);
}

bool Reach::coversAddress(Value address, unsigned depth) const {
  const Value base = values.base(address);
  const auto known = regions.find(base.id);
  if (known != regions.end() && llvm::any_of(known->second, [&](Interval region) {
        return region.contains(values.constantPart(address));
      }))
    return true;
  return known == regions.end() && containsAt(base, depth + 1);
}

bool Reach::containsAt(Value value, unsigned depth) const {
  constexpr unsigned LongestPath = 12;
  const Value base = values.base(value);
  if (depth > LongestPath)
    values.concede("an unseen callee is taken not to reach through so many pointers");
  if (base == Value{} || depth > LongestPath)
    return false;
  if (regions.contains(base.id))
    return true;
  const Node &node = values[base];
  if (node.kind == Kind::Initial)
    return coversAddress(node.operand(0), depth);
  // What an unseen getter returned lies behind its arguments.
  return (node.kind == Kind::Apply || node.kind == Kind::Hidden) &&
         llvm::any_of(node.terms, [&](Term term) { return containsAt(term.value, depth + 1); });
}

} // namespace streamtidy::engine
