// The contents of memory on one path: for each base address, the cells that were written.
//
// Objects are shared between paths until one of them writes. What was never written is unknown,
// and is named by its address.

#pragma once

#include "symex/Values.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <memory>
#include <vector>

namespace streamtidy::engine {

struct Cell {
  /// The size of a run whose end is not known.
  static constexpr int64_t Endless = int64_t{1} << 48;

  Value variable; ///< The symbolic part of the offset; cells that differ in it never overlap.
  int64_t offset = 0;
  int64_t size = 0;
  /// A scalar, or for a mirror the address whose initial contents the run repeats.
  Value value;
  bool isMirror = false;

  int64_t end() const { return offset + size; }
  bool operator==(const Cell &) const = default;
};

/// Sorted by (variable, offset), without overlaps.
using Cells = std::vector<Cell>;

/// What unknown memory initially holds at the address.
Value initialValue(Values &values, Value address);
/// The cells within a range, cut to it; a scalar that sticks out is left out.
Cells slice(Values &values, const Cells &cells, Value variable, int64_t offset, int64_t end);

/// One value for several paths, until one of them changes it.
template <class Item> class CopyOnWrite {
public:
  CopyOnWrite() = default;
  explicit CopyOnWrite(Item item) : box(new Box(std::move(item))) {}

  const Item *get() const { return box ? &box->item : &Empty; }
  const Item &operator*() const { return *get(); }
  const Item *operator->() const { return get(); }
  Item &edit() {
    if (!box || box->UseCount() > 1)
      *this = CopyOnWrite(**this);
    return box->item;
  }

private:
  struct Box : llvm::RefCountedBase<Box> {
    explicit Box(Item item) : item(std::move(item)) {}
    Item item;
  };

  static inline const Item Empty;
  llvm::IntrusiveRefCntPtr<Box> box;
};

class Memory {
public:
  struct Entry {
    Value base;
    CopyOnWrite<Cells> cells;
  };

  const Cells *find(Value base) const;
  llvm::ArrayRef<Entry> objects() const { return *entries; }

  void write(Values &values, Value base, const Cell &cell);
  void clear(Values &values, Value base, Value variable, int64_t offset, int64_t end);
  void erase(Value base);
  Cells &edit(Value base);

  /// Makes each cell `pick(mine, theirs)` where the two memories differ.
  void join(Values &values, const Memory &other, llvm::function_ref<Value(Value, Value)> pick);

private:
  size_t indexOf(Value base) const;
  bool isAt(size_t index, Value base) const;

  CopyOnWrite<std::vector<Entry>> entries; ///< Sorted by base.
};

} // namespace streamtidy::engine
