// Runs generated programs over all their inputs, on the simulated driver or on a GPU.
//
// Prints a line for each program: its index, its verdict, the digest of the data that the host saw,
// and the first fault. With the argument "strict", the simulator drops the waits that NVIDIA does
// not promise.

#include "support.h"

#include <cstdint>
#include <cstdio>
#include <string>

namespace {

constexpr int largestCount = 4;
std::uint64_t digest = 0;
const char *notedFault = nullptr;

struct Outcome {
  const char *verdict = "clean";
  std::string cause;
};

#ifdef SIMULATED
std::vector<std::unique_ptr<std::function<void()>>> launches;

void resetDriver(bool isStrict) {
  streamtidySimReset();
  streamtidySimSet(StreamtidySimStrict, isStrict);
  launches.clear();
  notedFault = nullptr;
}

Outcome reportedOutcome() {
  if (streamtidySimReportCount() == 0) // Which also runs the pending work.
    return notedFault ? Outcome{"faulty", notedFault} : Outcome{};
  const bool isSimulated = streamtidySimReportKind(0) != StreamtidySimUnimplemented;
  return {isSimulated ? "faulty" : "invalid", streamtidySimReportText(0)};
}
#else
void resetDriver(bool) { cuCtxSynchronize(); }
Outcome reportedOutcome() { return {}; }
#endif

Outcome runOnce(const Program &program, unsigned flags, int count, bool isStrict) {
  resetDriver(isStrict);
  CUcontext context = nullptr;
  try {
    ok(cuInit(0));
    ok(cuDevicePrimaryCtxRetain(&context, 0));
    ok(cuCtxSetCurrent(context));
    program.run(flags & 1, flags & 2, flags & 4, count);
  } catch (CUresult status) {
    const bool isCaptureError = status >= CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED &&
                                status <= CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD;
    const bool isFault = isCaptureError || status == CUDA_ERROR_INVALID_HANDLE;
    return {isFault ? "faulty" : "invalid", "error " + std::to_string(status)};
  }
  return reportedOutcome();
}

Outcome runAllInputs(const Program &program, bool isStrict) {
  for (int count = 0; count <= (program.inputs & 8 ? largestCount : 0); ++count) {
    for (unsigned flags = 0; flags < 8; ++flags) {
      if (flags & ~program.inputs)
        continue;
      Outcome outcome = runOnce(program, flags, count, isStrict);
      if (outcome.cause.empty())
        continue;
      outcome.cause += " (a b c n = " + std::to_string(flags & 1) + " " +
                       std::to_string(flags >> 1 & 1) + " " + std::to_string(flags >> 2) + " " +
                       std::to_string(count) + ")";
      return outcome;
    }
  }
  return {};
}

} // namespace

void observe(int value) { digest = digest * 1099511628211U + static_cast<unsigned>(value); }

void noteFault(const char *cause) { notedFault = cause; }

#ifdef SIMULATED
int currentThread = 0;

void launch(int threads, CUstream stream, std::function<void()> body) {
  launches.push_back(std::make_unique<std::function<void()>>([threads, body = std::move(body)] {
    for (currentThread = 0; currentThread < threads; ++currentThread)
      body();
  }));
  const CUhostFn run = [](void *all) { (*static_cast<std::function<void()> *>(all))(); };
  ok(cuLaunchHostFunc(stream, run, launches.back().get()));
}
#endif

int main(int argc, char **argv) {
  const bool isStrict = argc > 1 && std::string(argv[1]) == "strict";
  int index = 0;
  for (const Program &program : programs()) {
    digest = 1;
    const Outcome outcome = runAllInputs(program, isStrict);
    std::printf("%d\t%s\t%016llx\t%s\n", index++, outcome.verdict,
                static_cast<unsigned long long>(digest), outcome.cause.c_str());
  }
}
