// A pool's flags are a subsequence of each member's, since the order of flags matters.

#include "driver/parse/Pooling.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/xxhash.h>

namespace streamtidy::driver {
namespace {

using Flag = llvm::ArrayRef<std::string>;

/// `-I` and `-D` go with their values, and any other word stands alone.
std::vector<Flag> split(Flag words) {
  std::vector<Flag> flags;
  while (!words.empty()) {
    flags.push_back(words.take_front(words.front() == "-I" || words.front() == "-D" ? 2 : 1));
    words = words.drop_front(flags.back().size());
  }
  return flags;
}

Strings keepIf(const Strings &words, llvm::function_ref<bool(Flag)> isKept) {
  Strings kept;
  for (const Flag flag : split(words))
    if (isKept(flag))
      llvm::append_range(kept, flag);
  return kept;
}

/// The two agree in all but `-I` and `-D`, which are matched between the other flags.
Strings intersect(const Strings &a, const Strings &b) {
  const std::vector<Flag> others = split(b);
  auto next = others.begin();
  return keepIf(a, [&](Flag flag) {
    const auto match = std::find_if(next, others.end(),
                                    [&](Flag other) { return other == flag || other.size() == 1; });
    if (match == others.end() || *match != flag)
      return false;
    next = std::next(match);
    return true;
  });
}

bool exists(const std::string &path, Inputs &inputs) {
  return inputs.try_emplace(path, llvm::sys::fs::exists(path) ? Present : Absent).first->second !=
         Absent;
}

} // namespace

std::map<Strings, Strings> poolFlags(llvm::ArrayRef<Strings> lists, const FlagValues &significant) {
  std::map<Strings, std::vector<const Strings *>> pools;
  for (const Strings &flags : lists)
    pools[keepIf(flags, [&](Flag flag) {
      return flag.size() == 1 || significant.contains(flag.back());
    })].push_back(&flags);
  std::map<Strings, Strings> pooled;
  for (const auto &pool : llvm::make_second_range(pools)) {
    Strings common = *pool.front();
    for (const Strings *flags : pool)
      common = intersect(common, *flags);
    for (const Strings *flags : pool)
      pooled[*flags] = common;
  }
  return pooled;
}

OwnFlags::OwnFlags(const Strings &flags, const Strings &pooled) {
  const std::vector<Flag> shared = split(pooled);
  auto next = shared.begin();
  for (const Flag flag : split(flags))
    if (next != shared.end() && flag == *next)
      ++next;
    else
      (flag.front() == "-I" ? folders : macros).push_back(flag.back());
}

FlagValues OwnFlags::significantFor(const Sensitivity &header, Inputs &inputs) const {
  FlagValues significant;
  for (const std::string &macro : macros)
    if (const llvm::StringRef name = llvm::StringRef(macro).take_until(
            [](char c) { return c == '=' || c == '(' || llvm::isSpace(c); });
        llvm::binary_search(header.identifiers, llvm::xxh3_64bits(name)))
      significant.insert(macro);
  for (const std::string &folder : folders)
    for (const llvm::StringRef name : header.soughtHeaders)
      // One missing `thrust` answers for all the headers in it.
      if (exists((folder + "/" + name.split('/').first).str(), inputs) &&
          exists((folder + "/" + name).str(), inputs))
        significant.insert(folder);
  return significant;
}

} // namespace streamtidy::driver
