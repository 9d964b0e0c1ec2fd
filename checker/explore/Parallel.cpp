// LLVM's pools give their threads too small a stack for the interpreter.

#include "explore/Parallel.h"

#include <llvm/Support/thread.h>

#include <atomic>
#include <vector>

namespace streamtidy::engine {

void forEachInParallel(size_t count, unsigned threads, llvm::function_ref<void(size_t)> work) {
  constexpr unsigned StackBytes = 128U << 20;
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t index = next++; index < count; index = next++)
      work(index);
  };
  std::vector<llvm::thread> helpers;
  while (helpers.size() + 1 < std::min<size_t>(threads, count))
    helpers.emplace_back(std::optional(StackBytes), drain);
  drain();
  for (llvm::thread &helper : helpers)
    helper.join();
}

} // namespace streamtidy::engine
