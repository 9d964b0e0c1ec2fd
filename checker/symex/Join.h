// One merge of two paths, as the domains see it.

#pragma once

#include "symex/Paths.h"

namespace streamtidy::engine {

class Join {
public:
  /// What the merge costs, in items compared.
  size_t size = 0;

  /// Merges two lists that are sorted by `key()`. An item that only one side has, or that is not
  /// `isSameAs` the other side's, gets that side added to its `guard`.
  template <typename Item>
  void mergeGuarded(std::vector<Item> &ours, const std::vector<Item> &others) {
    const auto isTwin = [](const Item &a, const Item &b) {
      return a.key() == b.key() && a.isSameAs(b) && a.guard == b.guard;
    };
    if (llvm::equal(ours, others, isTwin))
      return;
    std::vector<Item> merged;
    merged.reserve(ours.size() + others.size());
    std::array<LiteralMemo, 2> possible;
    llvm::ArrayRef<Item> left = ours;
    llvm::ArrayRef<Item> right = others;
    while (!left.empty() || !right.empty()) {
      const uint32_t key = std::min(left.empty() ? UINT32_MAX : left.front().key(),
                                    right.empty() ? UINT32_MAX : right.front().key());
      const std::array runs{withKey(right, key), withKey(left, key)};
      // Before any of ours is moved.
      std::array<llvm::SmallVector<bool, MostVariants>, 2> shared;
      for (const bool side : {true, false})
        for (const Item &item : runs[side])
          shared[side].push_back(
              llvm::any_of(runs[!side], [&](const Item &twin) { return isTwin(item, twin); }));
      const size_t limit = merged.size() + MostVariants;
      for (const bool side : {true, false}) {
        const auto keep = [&](const Item &item) -> Item & {
          return side ? merged.emplace_back(std::move(ours[&item - ours.data()]))
                      : merged.emplace_back(item);
        };
        const auto mayHoldHere = [&](Literal literal) {
          return mayHold(context, side ? mine : theirs, literal);
        };
        for (const auto [item, isShared] : llvm::zip(runs[side], shared[side])) {
          if (isShared && !side)
            continue;
          if (merged.size() == limit)
            context.concede("work or a resource has too many variants, and one is dropped", 1);
          else if (isShared)
            keep(item);
          else if (item.guard.size() >= LongestGuard)
            context.concede("work or a resource depends on too many merges, and is dropped", 1);
          else if (possible[side].holdsForAll(item.guard, mayHoldHere))
            keep(item).guard.push_back({choice(), side});
        }
      }
    }
    ours = std::move(merged);
  }

protected:
  Join(Context &context, State &mine, State &theirs)
      : context(context), values(context.values), mine(mine), theirs(theirs) {}

  Value choice() {
    if (!madeChoice) {
      madeChoice = values.fresh(Kind::Choice, 0, context.choices.size());
      context.choices.emplace_back();
    }
    return *madeChoice;
  }

  Context &context;
  Values &values;
  State &mine;
  State &theirs;
  std::optional<Value> madeChoice;

private:
  /// How many differently guarded copies of one access or resource are kept.
  static constexpr size_t MostVariants = 6;
  static constexpr size_t LongestGuard = 80;

  template <typename Item>
  static llvm::ArrayRef<Item> withKey(llvm::ArrayRef<Item> &rest, uint32_t key) {
    const llvm::ArrayRef<Item> run =
        rest.take_while([&](const Item &item) { return item.key() == key; });
    rest = rest.drop_front(run.size());
    return run;
  }
};

} // namespace streamtidy::engine
