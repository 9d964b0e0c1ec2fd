// The library beside other threads, and beside captures that another library began.
#include "support.hpp"

#include <functional>
#include <future>
#include <optional>
#include <tuple>

namespace streamtidy::test {
namespace {

using Threads = WithAndWithoutPool;
INSTANTIATE_TEST_SUITE_P(, Threads, testing::Bool(), poolOrPlain);

TEST_P(Threads, BuffersOfAPerThreadStreamAreFreedInOrderFromAnotherThread) {
  const rt::ContextScope scope(context);
  const rt::StreamView stream = rt::StreamView::perThread();
  rt::DeviceBuffer<int> result(memory, count, stream);
  rt::DeviceBuffer<int> source = filled(7, stream);
  delay(stream);
  rt::copyAsync(result.span(), source.span(), stream);
  std::thread([&] {
    {
      const rt::DeviceBuffer<int> taken = std::move(source);
    }
    const rt::ContextScope threadScope(context);
    read(filled(-1, stream).span(), stream);
  }).join();
  EXPECT_EQ(read(result.span(), stream), all(7));
}

TEST_P(Threads, ShareAResourceAndAStreamPool) {
  rt::StreamPool pool(context, 3);
  std::vector<std::thread> threads(4);
  for (std::size_t index = 0; index < threads.size(); ++index)
    threads[index] = std::thread([&, base = static_cast<int>(index) * 100] {
      for (int value = base; value < base + 50; ++value) {
        rt::DeviceBuffer<int> buffer = filled(value, pool.next());
        const rt::StreamView reader = pool.next();
        EXPECT_EQ(read(buffer.useOn(reader), reader), all(value));
      }
    });
  for (std::thread &thread : threads)
    thread.join();
}

TEST_P(Threads, CaptureWhileOthersReleaseExports) {
  std::thread releaser([&] {
    for (int round = 0; round < 50; ++round)
      exported(first);
  });
  for (int round = 0; round < 50; ++round) {
    const rt::Stream origin(context);
    rt::Capture capture(origin);
    EXPECT_ERROR(capture.end(), "no error");
  }
  releaser.join();
}

TEST_P(Threads, AnExportReleasedDuringAnotherThreadsCaptureIsFreedAtItsEnd) {
  rt::dlpack::VersionedPtr managed = exported(first);
  rt::Capture capture(second);
  std::thread([&] { managed.reset(); }).join();
  const rt::Graph graph = capture.end();
  EXPECT_EQ(memory.usedBytes(), 0U);
  if (isSimulated()) {
    EXPECT_EQ(streamtidySimLiveCount(StreamtidySimDeviceAllocations), 0U);
  }
}

/// The program's promise that only streams which the library knows are captured.
struct OnlyKnownCaptures {
  explicit OnlyKnownCaptures(bool isPromised = true) { rt::expectUnseenCaptures(!isPromised); }
  ~OnlyKnownCaptures() { rt::expectUnseenCaptures(); }
};

using Waits = RuntimeTest;

TEST_F(Waits, AWaitingReleaseDoesNotHoldUpACapture) {
  rt::Tensor borrowed = rt::fromDLPack(exported(first), first);
  rt::dlpack::VersionedPtr managed = rt::toDLPack(borrowed, std::nullopt);
  borrowed = rt::Tensor(filled(0, first), {count});
  const rt::Stream busy(context);
  std::future<void> release;
  {
    const Gate gate(busy);
    release = std::async(std::launch::async, [&] { managed.reset(); });
    gate.waitUntilReached();
    EXPECT_EQ(release.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
    rt::Capture capture(second);
    EXPECT_ERROR(capture.end(), "no error");
  }
  release.get();
}

TEST_F(Waits, ReleasingExportedPoolMemoryDoesNotWaitIfAllCapturesAreKnown) {
  const OnlyKnownCaptures promise;
  rt::dlpack::VersionedPtr managed = exported(first);
  const Gate gate(second);
  managed.reset();
  EXPECT_FALSE(first.isDone());
}

/// The program's promise that every capture is an rt::Capture.
class NoForeignCaptures : public RuntimeTest {
protected:
  NoForeignCaptures() { rt::expectForeignCaptures(false); }
  ~NoForeignCaptures() override { rt::expectForeignCaptures(); }
};

TEST_F(NoForeignCaptures, ABufferMakesOnlyTheBareCalls) {
  if (!isSimulated())
    GTEST_SKIP() << "only the simulator counts calls";
  const std::size_t before = streamtidySimCallCount();
  rt::DeviceBuffer<int>(memory, count, first).useOn(second);
  // An allocation, a record and a wait each way, and a free.
  EXPECT_EQ(streamtidySimCallCount() - before, 6U);
}

TEST_F(NoForeignCaptures, OurOwnCaptureIsStillSpared) {
  const rt::Event done(context);
  second.record(done);
  rt::DeviceBuffer<int> buffer = filled(1, second);
  rt::Capture capture(first);
  rt::fillAsync(buffer.useOn(first), 2, first);
  EXPECT_TRUE(done.isDone());
  EXPECT_ERROR(first.synchronize(), "the stream is capturing");
  std::thread([&] { rt::synchronize(context); }).join();
  const rt::GraphExec graph = capture.end().instantiate();
  graph.launch(first);
  EXPECT_EQ(read(buffer.span(), first), all(2));
}

/// A capture that this library did not begin. It must survive until the end of the scope.
class ForeignCapture {
public:
  explicit ForeignCapture(CUstream stream) : stream_(stream) {
    rt::check(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL), "cuStreamBeginCapture");
  }
  ForeignCapture(const ForeignCapture &) = delete;
  ForeignCapture &operator=(const ForeignCapture &) = delete;

  /// The second launch would fail if the graph had been left with an allocation.
  ~ForeignCapture() {
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    const bool isValid = cuStreamEndCapture(stream_, &graph) == CUDA_SUCCESS &&
                         cuGraphInstantiateWithFlags(&executable, graph, 0) == CUDA_SUCCESS &&
                         cuGraphLaunch(executable, stream_) == CUDA_SUCCESS &&
                         cuGraphLaunch(executable, stream_) == CUDA_SUCCESS &&
                         cuStreamSynchronize(stream_) == CUDA_SUCCESS;
    cuGraphExecDestroy(executable);
    cuGraphDestroy(graph);
    EXPECT_TRUE(isValid) << "the other library's graph is broken";
  }

private:
  CUstream stream_;
};

/// Another library, which captures a stream of its own in global mode, as PyTorch does.
class Neighbour : public RuntimeTest {
protected:
  rt::ContextScope scope{context};
  ForeignStream theirs = foreignStream(CU_STREAM_NON_BLOCKING);
};

/// Runs with a blocking stream and a non-blocking one, on the capturing thread and on another.
class BesideACapture : public Neighbour,
                       public testing::WithParamInterface<std::tuple<unsigned, std::launch>> {
protected:
  static bool isBlocking() { return std::get<unsigned>(GetParam()) == CU_STREAM_DEFAULT; }

  void run(const std::function<void()> &action) {
    const ForeignStream stream = foreignStream(std::get<unsigned>(GetParam()));
    const ForeignCapture capture(stream.get());
    std::async(std::get<std::launch>(GetParam()), action).get();
  }
};
INSTANTIATE_TEST_SUITE_P(
    , BesideACapture,
    testing::Combine(testing::Values(CU_STREAM_DEFAULT, CU_STREAM_NON_BLOCKING),
                     testing::Values(std::launch::deferred, std::launch::async)));

TEST_P(BesideACapture, PoolBuffers) {
  run([&] { EXPECT_EQ(read(filled(3, first).useOn(second), second), all(3)); });
}

TEST_P(BesideACapture, Readers) {
  run([&] { EXPECT_EQ(read(filled(3, first).readOn(second), second), all(3)); });
}

TEST_P(BesideACapture, PlainAndPinnedBuffers) {
  run([&] {
    rt::PinnedBuffer<int>(context, count).useOn(first);
    const rt::DeviceBuffer<int> plain(rt::MemoryResource::plain(context), count, first);
  });
}

TEST_P(BesideACapture, Pools) {
  run([&] {
    const rt::MemoryResource pool(context);
    pool.deallocate(pool.allocate(4, first), first);
    pool.setReleaseThreshold(0);
    pool.trim();
    EXPECT_EQ(pool.usedBytes(), 0U);
  });
}

TEST_P(BesideACapture, StreamsAndEvents) {
  run([&] {
    const rt::Stream stream(context);
    const rt::Event event(context, rt::Timing::On);
    stream.wait(first);
    stream.record(event);
    stream.synchronize();
    EXPECT_TRUE(event.isDone() && stream.isDone());
    EXPECT_EQ(rt::elapsedMilliseconds(event, event), 0);
  });
}

TEST_P(BesideACapture, ModulesAndGraphs) {
  rt::DeviceBuffer<int> buffer = filled(0, first);
  run([&] {
    const rt::Module module(context, addPtx);
    rt::Capture capture(first);
    module.kernel<int *, int>("add").launch(first, {1, count}, buffer.data(), 1);
    capture.end().instantiate().launch(first);
    first.synchronize();
  });
  EXPECT_EQ(read(buffer.span(), first), all(1));
}

TEST_P(BesideACapture, ABufferOfTheLegacyStream) {
  std::optional<rt::DeviceBuffer<int>> older(std::in_place, memory, count,
                                             rt::StreamView::legacy());
  run([&] {
    older.reset();
    const rt::DeviceBuffer<int> newer(memory, count, rt::StreamView::legacy());
  });
}

TEST_P(BesideACapture, WaitsForTheWholeContext) {
  run([&] {
    exported(first);
    rt::Tensor borrowed = rt::fromDLPack(exported(first), first);
    static_cast<void>(rt::toDLPack(borrowed, std::nullopt));
    rt::synchronize(context);
  });
}

TEST_P(BesideACapture, AnExportIsFreedAfterItsReader) {
  const OnlyKnownCaptures promise(isBlocking());
  rt::DeviceBuffer<int> result(memory, count, second);
  rt::dlpack::VersionedPtr managed = exported(first);
  second.wait(first);
  delay(second);
  const rt::DeviceSpan<int> lent(static_cast<int *>(managed->tensor.data), count);
  rt::copyAsync(result.span(), lent, second);
  run([&] { managed.reset(); });
  filled(-1, first);
  EXPECT_EQ(read(result.span(), second), all(1));
}

TEST_F(Neighbour, ABufferMadeOnItsStreamOutlivesItsCapture) {
  std::optional<rt::DeviceBuffer<int>> buffer;
  {
    const ForeignCapture capture(first.handle());
    buffer.emplace(memory, count, first);
  }
  rt::fillAsync(buffer->span(), 5, first);
  EXPECT_EQ(read(buffer->span(), first), all(5));
}

TEST_F(Neighbour, AGraphIsNotLaunchedIntoItsCapture) {
  const rt::GraphExec executable = rt::Capture(first).end().instantiate();
  const ForeignCapture capture(theirs.get());
  EXPECT_ERROR(executable.launch(rt::StreamView(theirs.get())), "capturing stream");
}

TEST_F(Neighbour, AnImportOnItsStreamSparesItsCapture) {
  rt::Tensor tensor(filled(1, first), {count});
  const rt::ArrayInterface array = rt::toArrayInterface(tensor);
  std::optional<rt::Tensor> view;
  const ForeignCapture capture(second.handle());
  view.emplace(rt::fromArrayInterface(array, nullptr, second)).holdBackProducer(second);
  EXPECT_FALSE(first.isCapturing());
}

TEST_F(Neighbour, AnExportIsFreedAfterAReaderOnItsStream) {
  for (const bool isPromised : {false, true}) {
    const OnlyKnownCaptures promise(isPromised);
    const rt::StreamView reader(theirs.get());
    rt::DeviceBuffer<int> result(memory, count, reader);
    rt::dlpack::VersionedPtr managed = exported(first);
    reader.wait(first);
    delay(reader);
    const rt::DeviceSpan<int> lent(static_cast<int *>(managed->tensor.data), count);
    rt::copyAsync(result.span(), lent, reader);
    managed.reset();
    filled(-1, first);
    first.synchronize();
    EXPECT_EQ(read(result.span(), reader), all(1));
  }
}

TEST_F(Neighbour, AWaitPassesOverTheStreamsOfOtherContexts) {
  const rt::Context other = rt::Context::create(0);
  const rt::Stream stream(other);
  delay(first);
  rt::synchronize(context);
  EXPECT_TRUE(first.isDone());
}

TEST_F(Neighbour, AnExportSparesTheCaptureOfAWatchedStream) {
  const OnlyKnownCaptures promise;
  const rt::CaptureWatch watch{rt::StreamView(theirs.get())};
  const ForeignCapture capture(theirs.get());
  exported(first);
  rt::synchronize(context);
}

TEST_F(Neighbour, AnExportSparesItsCaptureOfOurStream) {
  const OnlyKnownCaptures promise;
  const ForeignCapture capture(second.handle());
  exported(first);
}

} // namespace
} // namespace streamtidy::test
