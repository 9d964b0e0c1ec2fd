// Cell bookkeeping: overwriting, slicing, and joining the memories of two paths.

#include "symex/Memory.h"

namespace streamtidy::engine {
namespace {

template <typename Range> auto firstEndingAfter(Range &cells, Value variable, int64_t offset) {
  return llvm::partition_point(cells, [&](const Cell &cell) {
    return cell.variable != variable ? cell.variable < variable : cell.end() <= offset;
  });
}

Cell cut(Values &values, Cell mirror, int64_t offset, int64_t end) {
  offset = std::max(offset, mirror.offset);
  mirror.size = std::min(end, mirror.end()) - offset;
  mirror.value = values.add(mirror.value, offset - mirror.offset);
  mirror.offset = offset;
  return mirror;
}

/// Joins the cells of one object, run by run.
class ObjectJoin {
public:
  ObjectJoin(Values &values, Value base, llvm::function_ref<Value(Value, Value)> pick)
      : values(values), base(base), pick(pick) {
    const Space space = values.traits(base).space;
    startsUninitialized = space == Space::Stack || space == Space::Heap;
  }

  /// Most cells of a large object are the same on both sides.
  Cells run(llvm::ArrayRef<Cell> mine, llvm::ArrayRef<Cell> theirs) {
    joined.reserve(std::max(mine.size(), theirs.size()));
    size_t left = 0;
    size_t right = 0;
    while (left < mine.size() && right < theirs.size()) {
      const Cell &a = mine[left];
      const Cell &b = theirs[right];
      if (a != b) {
        ++(std::tie(a.variable, a.offset) < std::tie(b.variable, b.offset) ? left : right);
        continue;
      }
      if (left + right > 0)
        joinDiffering(mine.take_front(left), theirs.take_front(right));
      joined.push_back(a);
      mine = mine.drop_front(std::exchange(left, 0) + 1);
      theirs = theirs.drop_front(std::exchange(right, 0) + 1);
    }
    joinDiffering(mine, theirs);
    return std::move(joined);
  }

private:
  void joinDiffering(llvm::ArrayRef<Cell> mine, llvm::ArrayRef<Cell> theirs) {
    // Mostly the two sides stored to the same places, or only one did.
    while (!mine.empty() || !theirs.empty()) {
      const Cell *a = mine.empty() ? nullptr : &mine.front();
      const Cell *b = theirs.empty() ? nullptr : &theirs.front();
      if (a && b && isBefore(*a, *b))
        b = nullptr;
      else if (a && b && isBefore(*b, *a))
        a = nullptr;
      else if (a && b && (a->offset != b->offset || a->size != b->size))
        return joinOverlapping(mine, theirs);
      joined.push_back(
          joinRun(a ? std::optional(*a) : std::nullopt, b ? std::optional(*b) : std::nullopt));
      mine = mine.drop_front(a != nullptr);
      theirs = theirs.drop_front(b != nullptr);
    }
  }

  static bool isBefore(const Cell &a, const Cell &b) {
    return a.variable != b.variable ? a.variable < b.variable : a.end() <= b.offset;
  }

  void joinOverlapping(llvm::ArrayRef<Cell> mine, llvm::ArrayRef<Cell> theirs) {
    llvm::SmallVector<std::pair<Value, int64_t>, 32> edges;
    for (const Cell &cell : llvm::concat<const Cell>(mine, theirs)) {
      edges.emplace_back(cell.variable, cell.offset);
      edges.emplace_back(cell.variable, cell.end());
    }
    llvm::sort(edges);
    edges.erase(llvm::unique(edges), edges.end());
    for (size_t index = 0; index + 1 < edges.size(); ++index) {
      const auto [variable, offset] = edges[index];
      if (edges[index + 1].first != variable)
        continue;
      const int64_t end = edges[index + 1].second;
      const std::optional<Cell> a = within(mine, variable, offset, end);
      const std::optional<Cell> b = within(theirs, variable, offset, end);
      if (a || b)
        joined.push_back(joinRun(a, b));
    }
  }

  std::optional<Cell> within(llvm::ArrayRef<Cell> cells, Value variable, int64_t offset,
                             int64_t end) {
    const auto cell = firstEndingAfter(cells, variable, offset);
    if (cell == cells.end() || cell->variable != variable || cell->offset >= end)
      return std::nullopt;
    if (cell->isMirror)
      return cut(values, *cell, offset, end);
    if (cell->size == end - offset)
      return *cell;
    return Cell{variable, offset, end - offset, values.blurred()};
  }

  Cell unwritten(Cell like) {
    like.value = values.add(values.add(base, like.variable), like.offset);
    like.isMirror = true;
    return like;
  }

  Cell joinRun(std::optional<Cell> a, std::optional<Cell> b) {
    if ((!a || !b) && startsUninitialized && (a ? a : b)->variable == Value{})
      return a ? *a : *b;
    Cell mine = a ? *a : unwritten(*b);
    const Cell theirs = b ? *b : unwritten(*a);
    if (mine.isMirror && theirs.isMirror) {
      mine.value = pick(mine.value, theirs.value);
      return mine;
    }
    const auto scalar = [&](const Cell &cell) {
      return cell.isMirror ? initialValue(values, cell.value) : cell.value;
    };
    return {mine.variable, mine.offset, mine.size, pick(scalar(mine), scalar(theirs))};
  }

  Values &values;
  Value base;
  llvm::function_ref<Value(Value, Value)> pick;
  bool startsUninitialized = false;
  Cells joined;
};

} // namespace

Value initialValue(Values &values, Value address) {
  const Value base = values.base(address);
  if (base == values.zeroPage())
    return {};
  if (values.kind(base) == Kind::Select) {
    const Node &select = values[base];
    const Value offset = values.subtract(address, base);
    return values.select(select.operand(0),
                         initialValue(values, values.add(select.operand(1), offset)),
                         initialValue(values, values.add(select.operand(2), offset)));
  }
  // Whoever made a library's handle may have set its hidden variables to anything in view.
  const bool isHandleState = values.kind(base) == Kind::Hidden && !values[base].terms.empty();
  return values.atom(Kind::Initial, 0, {address}, isHandleState ? Vague : 0);
}

Cells slice(Values &values, const Cells &cells, Value variable, int64_t offset, int64_t end) {
  Cells inside;
  for (auto cell = firstEndingAfter(cells, variable, offset);
       cell != cells.end() && cell->variable == variable && cell->offset < end; ++cell) {
    if (cell->isMirror)
      inside.push_back(cut(values, *cell, offset, end));
    else if (cell->offset >= offset && cell->end() <= end)
      inside.push_back(*cell);
  }
  return inside;
}

size_t Memory::indexOf(Value base) const {
  return llvm::partition_point(*entries, [&](const Entry &e) { return e.base < base; }) -
         entries->begin();
}

bool Memory::isAt(size_t index, Value base) const {
  return index < entries->size() && (*entries)[index].base == base;
}

const Cells *Memory::find(Value base) const {
  const size_t index = indexOf(base);
  return isAt(index, base) ? (*entries)[index].cells.get() : nullptr;
}

Cells &Memory::edit(Value base) {
  const size_t index = indexOf(base);
  std::vector<Entry> &all = entries.edit();
  if (!isAt(index, base))
    all.insert(all.begin() + index, {base});
  return all[index].cells.edit();
}

void Memory::erase(Value base) {
  if (const size_t index = indexOf(base); isAt(index, base)) {
    std::vector<Entry> &all = entries.edit();
    all.erase(all.begin() + index);
  }
}

void Memory::clear(Values &values, Value base, Value variable, int64_t offset, int64_t end) {
  if (!find(base))
    return;
  Cells &cells = edit(base);
  const auto first = firstEndingAfter(cells, variable, offset);
  auto last = first;
  llvm::SmallVector<Cell, 2> remnants;
  for (; last != cells.end() && last->variable == variable && last->offset < end; ++last) {
    if (last->isMirror && last->offset < offset)
      remnants.push_back(cut(values, *last, last->offset, offset));
    if (last->isMirror && last->end() > end)
      remnants.push_back(cut(values, *last, end, last->end()));
  }
  cells.insert(cells.erase(first, last), remnants.begin(), remnants.end());
}

void Memory::write(Values &values, Value base, const Cell &cell) {
  Cells &cells = edit(base);
  auto place = firstEndingAfter(cells, cell.variable, cell.offset);
  if (place != cells.end() && place->variable == cell.variable && place->offset == cell.offset &&
      place->size == cell.size) {
    *place = cell;
    return;
  }
  clear(values, base, cell.variable, cell.offset, cell.end());
  cells.insert(firstEndingAfter(cells, cell.variable, cell.offset), cell);
}

void Memory::join(Values &values, const Memory &other,
                  llvm::function_ref<Value(Value, Value)> pick) {
  if (entries.get() == other.entries.get())
    return;
  const auto joinObject = [&](Value base, const Cells &mine, const Cells &theirs) {
    return CopyOnWrite(ObjectJoin(values, base, pick).run(mine, theirs));
  };
  // What only one side has written to an object of the program's own is all that is in it.
  const auto isOurs = [&](Value base) {
    return values.traits(base).space == Space::Stack || values.traits(base).space == Space::Heap;
  };
  std::vector<Entry> &all = entries.edit();
  auto theirs = other.entries->begin();
  const auto end = other.entries->end();
  for (auto mine = all.begin(); mine != all.end() || theirs != end; ++mine) {
    if (theirs == end || (mine != all.end() && mine->base < theirs->base)) {
      if (!isOurs(mine->base))
        mine->cells = joinObject(mine->base, *mine->cells, {});
      continue;
    }
    if (mine == all.end() || theirs->base < mine->base) {
      mine = all.insert(mine, *theirs);
      if (!isOurs(mine->base))
        mine->cells = joinObject(mine->base, {}, *theirs->cells);
    } else if (mine->cells.get() != theirs->cells.get() && *mine->cells != *theirs->cells) {
      mine->cells = joinObject(mine->base, *mine->cells, *theirs->cells);
    }
    ++theirs;
  }
}

} // namespace streamtidy::engine
