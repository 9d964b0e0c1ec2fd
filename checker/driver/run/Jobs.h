// Runs jobs in parallel, each in a process of its own, so that a crash loses only that job and
// its memory goes back at once.

#pragma once

#include "ir/Archive.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <string>

namespace streamtidy::driver {

/// Whether a job starts threads, which must not wait for each other to allocate.
enum class JobThreads : uint8_t { One, Several };

/// Calls `work` in a forked child for each index below `count`, in order, and `finish` in this
/// process with what it returned, or with how it died. The caller must have no other threads.
void runJobs(size_t count, unsigned parallelism, llvm::function_ref<std::string(size_t)> work,
             llvm::function_ref<void(size_t, llvm::Expected<std::string>)> finish,
             JobThreads threads = JobThreads::One);

template <class T> llvm::Expected<T> decodeReply(llvm::Expected<std::string> bytes) {
  if (!bytes)
    return bytes.takeError();
  if (std::optional<T> reply = decode<T>(*bytes))
    return std::move(*reply);
  return llvm::createStringError("its job gave no result");
}

} // namespace streamtidy::driver
