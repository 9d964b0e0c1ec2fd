// Runs jobs in parallel, each in a process of its own.

#include "driver/run/Jobs.h"

#include "driver/Support.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/thread.h>

#include <climits>
#include <csignal>
#include <cstring>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace streamtidy::driver {
namespace {

using llvm::sys::RetryAfterSignal;

/// The parser and the lowering recurse as deeply as the source nests.
constexpr unsigned StackBytes = 512U << 20;

struct Child {
  size_t job;
  pid_t process;
  int pipe;
  std::string output;
};

/// A job's heap only grows. Reserving it at once, in huge pages, saves most of the page faults.
void prepareHeap(JobThreads threads) {
  constexpr int StepBytes = 128 << 20;
  constexpr int LargestBlock = 16 << 20;
  if (threads == JobThreads::One)
    mallopt(M_ARENA_MAX, 1);
  mallopt(M_MXFAST, 0);
  mallopt(M_TOP_PAD, StepBytes);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
  mallopt(M_MMAP_THRESHOLD, LargestBlock);
  char *const before = static_cast<char *>(sbrk(0));
  void *volatile growing = std::malloc(LargestBlock / 2);
  std::free(growing);
  madvise(before, static_cast<char *>(sbrk(0)) - before, MADV_HUGEPAGE);
}

[[noreturn]] void runChild(int pipe, JobThreads threads, llvm::function_ref<std::string()> work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prepareHeap(threads);
  llvm::thread(std::optional(StackBytes), [&] {
    llvm::raw_fd_ostream(pipe, /*shouldClose=*/false, /*unbuffered=*/true) << work();
    _exit(0);
  }).join();
  _exit(1);
}

llvm::Expected<Child> start(size_t job, JobThreads threads,
                            llvm::function_ref<std::string(size_t)> work) {
  int ends[2];
  if (pipe(ends) != 0)
    return failure("cannot create a pipe: " + llvm::sys::StrError());
  pid_t process = fork();
  if (process == 0)
    runChild(ends[1], threads, [&] { return work(job); });
  std::string cause = llvm::sys::StrError();
  close(ends[1]);
  if (process > 0)
    return Child{job, process, ends[0], {}};
  close(ends[0]);
  return failure("cannot start a process: " + cause);
}

/// Returns false at the end of the child's output.
bool readMore(Child &child) {
  char buffer[1 << 16];
  ssize_t size = RetryAfterSignal(-1, read, child.pipe, &buffer[0], sizeof buffer);
  if (size > 0)
    child.output.append(buffer, size);
  return size > 0;
}

llvm::Expected<std::string> collect(Child &child) {
  close(child.pipe);
  int status = 0;
  RetryAfterSignal(-1, waitpid, child.process, &status, 0);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
    return failure("its job was killed, perhaps for lack of memory; try a smaller -j");
  if (WIFSIGNALED(status))
    return failure(llvm::Twine("its job crashed (") + strsignal(WTERMSIG(status)) + ")");
  if (WEXITSTATUS(status) != 0)
    return failure("its job crashed (exit status " + llvm::Twine(WEXITSTATUS(status)) + ")");
  return std::move(child.output);
}

} // namespace

void runJobs(size_t count, unsigned parallelism, llvm::function_ref<std::string(size_t)> work,
             llvm::function_ref<void(size_t, llvm::Expected<std::string>)> finish,
             JobThreads threads) {
  // A parent that ignores this signal would make every exit status unavailable.
  std::signal(SIGCHLD, SIG_DFL);
  llvm::outs().flush();
  std::vector<Child> running;
  for (size_t next = 0; next < count || !running.empty();) {
    if (next < count && running.size() < parallelism) {
      if (auto child = start(next, threads, work))
        running.push_back(std::move(*child));
      else
        finish(next, child.takeError());
      ++next;
      continue;
    }
    std::vector<pollfd> pipes;
    pipes.reserve(running.size());
    for (const Child &child : running)
      pipes.push_back({child.pipe, POLLIN, 0});
    RetryAfterSignal(-1, poll, pipes.data(), pipes.size(), -1);
    for (size_t i = running.size(); i-- > 0;) {
      if (pipes[i].revents == 0 || readMore(running[i]))
        continue;
      finish(running[i].job, collect(running[i]));
      running.erase(running.begin() + static_cast<ptrdiff_t>(i));
    }
  }
}

} // namespace streamtidy::driver
