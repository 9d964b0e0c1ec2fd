// What only the simulator can show: injected failures, and reports of races.
#include "support.hpp"

#include <optional>

namespace streamtidy::test {
namespace {

int cleanupErrors = 0;

struct Operation {
  const char *name;
  void (*run)(rt::ContextView);
};

class Faults : public BareTest, public testing::WithParamInterface<Operation> {
protected:
  /// Returns false once the operation makes fewer than n calls.
  static bool failCall(size_t n, int hasPools) {
    resetSimulator();
    streamtidySimSet(StreamtidySimMemoryPools, hasPools);
    const rt::Context context = rt::Context::create(0);
    const rt::Context outer = rt::Context::primary(0); // So that the library must push its own.
    const rt::ContextScope scope(outer);
    cleanupErrors = 0;
    streamtidySimFailCall(n, CUDA_ERROR_UNKNOWN);
    const std::string error = errorOf([&] { GetParam().run(context); });
    const char *failed = streamtidySimFailedCall();
    streamtidySimFailCall(0, CUDA_SUCCESS);

    SCOPED_TRACE("call " + std::to_string(n) + ", " + (failed ? failed : "none"));
    if (failed == nullptr || cleanupErrors != 0)
      EXPECT_EQ(error, "no error");
    else
      EXPECT_TRUE(contains(error, std::string(failed) + ": unknown error [CUDA_ERROR_UNKNOWN"));
    EXPECT_EQ(streamtidySimLiveCount(StreamtidySimAnyResource), 2U);
    EXPECT_EQ(streamtidySimReportCount(), 0U);
    EXPECT_EQ(rt::ContextView::current(), outer.view());
    return failed != nullptr;
  }
};

void contexts(rt::ContextView) {
  const rt::Context primary = rt::Context::primary(0);
  const rt::Context own = rt::Context::create(0);
  const rt::ContextScope scope(own);
}

void streamsAndEvents(rt::ContextView context) {
  rt::StreamPool pool(context, 3);
  const rt::Stream stream(context);
  const rt::Event event(context, rt::Timing::On);
  stream.wait(pool.next());
  stream.wait(rt::StreamView::legacy());
  stream.record(event);
}

void buffers(rt::ContextView context) {
  const rt::MemoryResource memory(context);
  EXPECT_EQ(memory.hasPool(), streamtidySimLiveCount(StreamtidySimPools) == 1);
  const rt::Stream side(context);
  const rt::ContextScope scope(context);
  const rt::StreamView home = rt::StreamView::fromInteger(0);
  rt::DeviceBuffer<int> buffer(memory, count, home);
  rt::PinnedBuffer<int> pinned(context, count);
  rt::zeroAsync(buffer.span(), home);
  rt::copyAsync(pinned.useOn(side), buffer.useOn(side), side);
  rt::zeroAsync(buffer.span(), side);
}

void readers(rt::ContextView context) {
  const rt::Stream home(context);
  const rt::Stream side(context);
  rt::DeviceBuffer<int> buffer(rt::MemoryResource(context), count, home);
  rt::check(streamtidySimEnqueueAccess(side.handle(), buffer.readOn(side).data(), 4, 0),
            "streamtidySimEnqueueAccess");
}

void graphsAndModules(rt::ContextView context) {
  const rt::MemoryResource memory(context);
  const rt::Module module(context, addPtx);
  const rt::Stream origin(context);
  const rt::Stream branch(context);
  const rt::Stream launcher(context);
  rt::Capture capture(origin);
  capture.fork(branch);
  module.kernel<int *, int>("add").launch(branch, {1, count},
                                          rt::DeviceBuffer<int>(memory, count, branch).data(), 1);
  capture.end().instantiate().launch(launcher);
}

void tensors(rt::ContextView context) {
  const rt::MemoryResource memory(context);
  const rt::Stream home(context);
  const rt::Stream side(context);
  rt::Tensor tensor(rt::DeviceBuffer<int>(memory, count, home), {count});
  const rt::Tensor array = rt::fromArrayInterface(rt::toArrayInterface(tensor), nullptr, side);
  const rt::Tensor legacy = rt::fromDLPack(rt::toLegacyDLPack(tensor, side), side);
  const rt::Tensor current = rt::fromDLPack(rt::toDLPack(tensor, side), side);
  rt::zeroAsync(current.view().span<int>(), side);
}

INSTANTIATE_TEST_SUITE_P(, Faults,
                         testing::Values(Operation{"contexts", contexts},
                                         Operation{"streamsAndEvents", streamsAndEvents},
                                         Operation{"buffers", buffers},
                                         Operation{"readers", readers},
                                         Operation{"graphsAndModules", graphsAndModules},
                                         Operation{"tensors", tensors}),
                         [](const auto &info) { return info.param.name; });

/// Fails each driver call in turn, with pools and without. Every failure must be heard of, and
/// leave no resource, no race and no change to the context stack.
TEST_P(Faults, LeaveNothingBehind) {
  rt::setCleanupErrorHandler([](CUresult, const char *) noexcept { ++cleanupErrors; });
  for (const int hasPools : {1, 0}) {
    size_t n = 1;
    while (failCall(n, hasPools))
      ++n;
    EXPECT_GT(n, 2U);
  }
}

using Settings = BareTest;

TEST_F(Settings, ADeviceWithoutPoolsGetsPlainMemory) {
  streamtidySimSet(StreamtidySimMemoryPools, 0);
  const rt::Context context = rt::Context::primary(0);
  EXPECT_FALSE(context.device().hasMemoryPools);
  EXPECT_FALSE(rt::MemoryResource(context).hasPool());
}

class Reports : public RuntimeTest {
protected:
  ~Reports() override {
    rt::setCleanupErrorHandler([](CUresult, const char *) noexcept {});
    streamtidySimReset(); // The reports were expected.
  }

  static std::string reports() {
    std::string text;
    for (size_t i = 0; i < streamtidySimReportCount(); ++i)
      text += streamtidySimReportText(i);
    return text;
  }

  rt::DeviceBuffer<int> settled() {
    rt::DeviceBuffer<int> buffer = filled(1, first);
    first.synchronize();
    return buffer;
  }
};

TEST_F(Reports, AnUnorderedReadSeesStaleDataAndIsReported) {
  rt::DeviceBuffer<int> buffer = settled();
  rt::fillAsync(buffer.span(), 2, first);
  // NOLINTNEXTLINE(stream-unsynchronized-buffer-use): the race under test.
  EXPECT_EQ(read(buffer.span(), second), all(1));
  EXPECT_EQ(reports(), "race on device allocation 1 (256 bytes): nothing orders the read by "
                       "cuMemcpyAsync on stream 2 and the write by cuMemsetD32Async on stream 1");
  EXPECT_EQ(streamtidySimReportKind(0), StreamtidySimRace);
}

TEST_F(Reports, TwoReadsAndDisjointWritesAreNotRaces) {
  rt::DeviceBuffer<int> buffer = settled();
  streamtidySimEnqueueAccess(first.handle(), buffer.data(), 8, 0);
  streamtidySimEnqueueAccess(second.handle(), buffer.data(), 8, 0);
  streamtidySimEnqueueAccess(first.handle(), buffer.data() + 2, 8, 1);
  streamtidySimEnqueueAccess(second.handle(), buffer.data() + 4, 8, 1);
  EXPECT_EQ(reports(), "");
  streamtidySimEnqueueAccess(second.handle(), buffer.data() + 3, 1, 0);
  EXPECT_TRUE(contains(reports(), "race"));
}

// NOLINTBEGIN(stream-unsynchronized-buffer-use, stream-unordered-free): the races under test.
TEST_F(Reports, AnEventRecordedTooEarlyOrdersNothing) {
  rt::DeviceBuffer<int> buffer = settled();
  const rt::Event event(context);
  first.record(event);
  rt::zeroAsync(buffer.span(), first);
  second.wait(event);
  rt::zeroAsync(buffer.span(), second);
  EXPECT_TRUE(contains(reports(), "race"));
}

TEST_F(Reports, APoolAllocationIsAWriteInItsStream) {
  rt::DeviceBuffer<int> buffer(memory, count, first);
  rt::zeroAsync(buffer.span(), second);
  EXPECT_TRUE(contains(reports(), "cuMemAllocFromPoolAsync on stream 1"));
}

TEST_F(Reports, AFreeThatOvertakesAUse) {
  {
    rt::DeviceBuffer<int> buffer = settled();
    rt::zeroAsync(buffer.span(), second);
  }
  first.synchronize();
  EXPECT_TRUE(contains(reports(), "is not ordered before cuMemFreeAsync on stream 1"));
  EXPECT_EQ(streamtidySimReportKind(0), StreamtidySimUseAfterFree);
}
// NOLINTEND(stream-unsynchronized-buffer-use, stream-unordered-free)

TEST_F(Reports, TheHostIsOrderedOnlyByASuccessfulQuery) {
  const rt::DeviceBuffer<int> buffer = settled();
  rt::PinnedBuffer<int> pinned(context, count);
  rt::copyAsync(pinned.useOn(first), buffer.span(), first);
  EXPECT_FALSE(first.isDone());
  EXPECT_TRUE(first.isDone());
  streamtidySimAccess(pinned.hostWithoutWaiting().data(), 4, 0);
  EXPECT_EQ(reports(), "");

  rt::copyAsync(pinned.useOn(first), buffer.span(), first);
  EXPECT_FALSE(first.isDone());
  streamtidySimAccess(pinned.hostWithoutWaiting().data(), 4, 0);
  EXPECT_TRUE(contains(reports(), "the read by the host"));
}

TEST_F(Reports, BranchesOfAGraphRace) {
  rt::DeviceBuffer<int> buffer = settled();
  rt::Capture capture(first);
  capture.fork(second);
  rt::zeroAsync(buffer.span(), first);
  // NOLINTNEXTLINE(stream-unsynchronized-buffer-use): the race under test.
  rt::zeroAsync(buffer.span(), second);
  const rt::GraphExec executable = capture.end().instantiate();
  EXPECT_EQ(reports(), "");
  executable.launch(first);
  EXPECT_TRUE(contains(reports(), "graph node 1"));
}

TEST_F(Reports, OnlyStrictModeDropsTheWaitsThatAreNotPromised) {
  const rt::ContextScope scope(context);
  const rt::DeviceBuffer<int> buffer = settled();
  const auto address = reinterpret_cast<CUdeviceptr>(buffer.data());
  for (const int isStrict : {0, 1}) {
    streamtidySimSet(StreamtidySimStrict, isStrict);
    int pageable = 0;
    cuMemcpyDtoHAsync(&pageable, address, 4, first.handle());
    // NOLINTNEXTLINE(stream-unsynchronized-host-access): the early read is what is tested.
    EXPECT_EQ(pageable, isStrict ? 0 : 1);
    void *pinned = nullptr;
    cuMemAllocHost(&pinned, 4);
    cuMemcpyDtoHAsync(pinned, address, 4, first.handle());
    cuMemFreeHost(pinned);
    EXPECT_EQ(streamtidySimReportCount(), static_cast<size_t>(isStrict));
  }
}

TEST_F(Reports, ABlockingUploadMayNotHaveArrived) {
  const rt::ContextScope scope(context);
  rt::DeviceBuffer<int> buffer = settled();
  const Ints values = all(2);
  cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(buffer.data()), values.data(), count * sizeof(int));
  EXPECT_EQ(read(buffer.span(), first), all(1));
  EXPECT_TRUE(contains(reports(), "cuMemcpyHtoD on the legacy stream"));
}

TEST_F(Reports, OutsideStrictModeASmallBlockingUploadHasArrived) {
  streamtidySimSet(StreamtidySimStrict, 0);
  const rt::ContextScope scope(context);
  rt::DeviceBuffer<int> buffer = settled();
  const Ints values = all(2);
  cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(buffer.data()), values.data(), count * sizeof(int));
  EXPECT_EQ(read(buffer.span(), first), values);
  EXPECT_EQ(reports(), "");
}

TEST_F(Reports, ACallThatIsNotSimulatedFailsByName) {
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAllocManaged(&address, 4, CU_MEM_ATTACH_GLOBAL), CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(reports(), "cuMemAllocManaged is not simulated");
}

TEST_F(Reports, AWildHostAddressIsAnErrorAndNoCrash) {
  const rt::DeviceBuffer<int> buffer = settled();
  const auto address = reinterpret_cast<CUdeviceptr>(buffer.data());
  EXPECT_EQ(cuMemcpyAsync(address, 0x1000, 4, first.handle()), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Reports, ALeakSurvivesItsContext) {
  {
    const rt::Context own = rt::Context::create(0);
    const rt::ContextScope scope(own);
    CUdeviceptr address = 0;
    cuMemAlloc(&address, 4);
  }
  EXPECT_EQ(streamtidySimLiveCount(StreamtidySimDeviceAllocations), 1U);
}

TEST_F(Reports, ALongLivedBufferDoesNotHoardStreams) {
  rt::DeviceBuffer<int> buffer = settled();
  for (int request = 0; request < 10; ++request) {
    const rt::Stream stream(context);
    rt::zeroAsync(buffer.useOn(stream), stream);
  }
  EXPECT_EQ(streamtidySimLiveCount(StreamtidySimStreams), 3U);
  EXPECT_EQ(reports(), "");
}

TEST_F(Reports, ABufferThatDiesInSomeoneElsesCaptureIsReportedAndKept) {
  std::optional<rt::DeviceBuffer<int>> buffer = settled();
  cleanupErrors = 0;
  rt::setCleanupErrorHandler([](CUresult, const char *) noexcept { ++cleanupErrors; });
  EXPECT_EQ(cuStreamBeginCapture(first.handle(), CU_STREAM_CAPTURE_MODE_GLOBAL), CUDA_SUCCESS);
  buffer.reset(); // NOLINT(stream-capture-violation): the mistake under test.
  CUgraph graph = nullptr;
  EXPECT_EQ(cuStreamEndCapture(first.handle(), &graph), CUDA_SUCCESS);
  EXPECT_GT(cleanupErrors, 0);
  EXPECT_EQ(streamtidySimLiveCount(StreamtidySimDeviceAllocations), 1U);
}

} // namespace
} // namespace streamtidy::test
