// Contexts, streams, memory and copies.
#include "support.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <type_traits>

namespace streamtidy::test {
namespace {

template <class... Owners>
constexpr bool areMoveOnly =
    ((std::is_nothrow_move_constructible_v<Owners> && std::is_nothrow_move_assignable_v<Owners> &&
      !std::is_copy_constructible_v<Owners>) &&
     ...);
static_assert(areMoveOnly<rt::Context, rt::Stream, rt::Event, rt::StreamPool, rt::MemoryResource,
                          rt::DeviceBuffer<int>, rt::PinnedBuffer<int>, rt::Graph, rt::GraphExec,
                          rt::Module, rt::Tensor>);
static_assert(!std::is_default_constructible_v<rt::StreamView> &&
              !std::is_constructible_v<rt::StreamView, int> &&
              !std::is_constructible_v<rt::StreamView, std::nullptr_t> &&
              !std::is_convertible_v<rt::Stream, CUstream>);

bool isPrimaryActive() {
  unsigned flags = 0;
  int isActive = 0;
  rt::check(cuDevicePrimaryCtxGetState(0, &flags, &isActive), "cuDevicePrimaryCtxGetState");
  return isActive != 0;
}

using Contexts = BareTest;

TEST_F(Contexts, PrimaryIsSharedAndReleasedWithItsLastOwner) {
  {
    const rt::Context one = rt::Context::primary(0);
    EXPECT_EQ(rt::Context::primary(0).handle(), one.handle());
    EXPECT_TRUE(isPrimaryActive());
    EXPECT_FALSE(rt::ContextView::current());
  }
  EXPECT_FALSE(isPrimaryActive());
}

TEST_F(Contexts, CreatingOneLeavesTheStackAlone) {
  const rt::Context outer = rt::Context::primary(0);
  const rt::ContextScope scope(outer);
  {
    const rt::Context inner = rt::Context::create(0);
    EXPECT_EQ(rt::ContextView::current(), outer.view());
    const rt::Stream stream(inner);
    EXPECT_EQ(stream.view().context(), inner.view());
    const rt::ContextScope innerScope(inner);
    EXPECT_EQ(rt::ContextView::current(), inner.view());
  }
  EXPECT_EQ(rt::ContextView::current(), outer.view());
}

TEST_F(Contexts, QueryingADeviceAcquiresNothing) {
  EXPECT_GE(rt::deviceCount(), 1);
  EXPECT_GE(rt::queryDevice(0).computeMajor, 5);
  EXPECT_FALSE(isPrimaryActive());
}

TEST_F(Contexts, AnErrorNamesTheCallAndTheCode) {
  try {
    static_cast<void>(rt::Context::primary(9999));
    FAIL();
  } catch (const rt::Error &error) {
    EXPECT_EQ(error.code(), CUDA_ERROR_INVALID_DEVICE);
    EXPECT_STREQ(error.call(), "cuDeviceGet");
    EXPECT_STREQ(error.what(),
                 "cuDeviceGet: invalid device ordinal [CUDA_ERROR_INVALID_DEVICE, code 101]");
  }
  EXPECT_ERROR(rt::Context::create(-1), "CUDA_ERROR_INVALID_DEVICE");
}

using Streams = RuntimeTest;

TEST_F(Streams, EveryHandleIsWrappedFaithfully) {
  const rt::ContextScope scope(context);
  for (const std::uintptr_t handle : {0UL, 1UL, 2UL, first.view().toInteger()}) {
    const rt::StreamView stream = rt::StreamView::fromInteger(handle);
    EXPECT_EQ(stream.toInteger(), handle);
    EXPECT_EQ(stream.context(), context.view());
    EXPECT_EQ(read(filled(5, stream).span(), stream), all(5));
  }
  EXPECT_TRUE(rt::StreamView::fromInteger(0).isLegacy());
}

TEST_F(Streams, ADefaultStreamWithoutAContextSaysSo) {
  EXPECT_ERROR(first.wait(rt::StreamView::legacy()), "needs a current context");
}

TEST_F(Streams, AMovedFromStreamIsNotTheDefaultStream) {
  const rt::Stream taken = std::move(first);
  EXPECT_ERROR(first.handle(), "moved from"); // NOLINT(bugprone-use-after-move)
}

TEST_F(Streams, WaitOrdersOneAfterAnotherWithoutBlocking) {
  rt::DeviceBuffer<int> buffer = filled(1, first);
  {
    const Gate gate(first);
    second.wait(first);
    EXPECT_FALSE(second.isDone());
  }
  delay(first);
  rt::fillAsync(buffer.span(), 2, first);
  second.wait(first);
  EXPECT_EQ(read(buffer.span(), second), all(2));
  EXPECT_TRUE(second.isDone());
}

TEST_F(Streams, WaitCrossesContexts) {
  const rt::Context other = rt::Context::create(0);
  const rt::Stream foreign(other);
  std::atomic<bool> hasRun{false};
  delay(foreign);
  const auto mark = [](void *flag) { *static_cast<std::atomic<bool> *>(flag) = true; };
  ASSERT_EQ(cuLaunchHostFunc(foreign.handle(), mark, &hasRun), CUDA_SUCCESS);
  first.wait(foreign);
  first.synchronize();
  EXPECT_TRUE(hasRun.exchange(false));

  delay(foreign);
  ASSERT_EQ(cuLaunchHostFunc(foreign.handle(), mark, &hasRun), CUDA_SUCCESS);
  first.wait(rt::StreamView(foreign.handle()));
  first.synchronize();
  EXPECT_TRUE(hasRun);
}

TEST_F(Streams, EventsTrackAndTimeWork) {
  const rt::Event start(context, rt::Timing::On);
  const rt::Event stop(context, rt::Timing::On);
  first.record(start);
  {
    const Gate gate(first);
    first.record(stop);
    EXPECT_FALSE(stop.isDone());
  }
  EXPECT_GT(rt::elapsedMilliseconds(start, stop), 0);
  EXPECT_TRUE(stop.isDone());

  EXPECT_ERROR(rt::Event(), "CUDA_ERROR_INVALID_CONTEXT");
  const rt::ContextScope scope(context);
  const rt::Event untimed;
  first.record(untimed);
  EXPECT_ERROR(rt::elapsedMilliseconds(start, untimed), "CUDA_ERROR_INVALID_HANDLE");
}

TEST_F(Streams, APoolHandsOutItsStreamsInTurn) {
  rt::StreamPool pool(context, 2);
  const rt::StreamView one = pool.next();
  EXPECT_FALSE(one.isDefault());
  EXPECT_NE(pool.next(), one);
  EXPECT_EQ(pool.next(), one);
  EXPECT_ERROR(rt::StreamPool(context, 0), "at least 1");
}

using Buffers = WithAndWithoutPool;
INSTANTIATE_TEST_SUITE_P(, Buffers, testing::Bool(), poolOrPlain);

TEST_P(Buffers, ASecondStreamFollowsEarlierWork) {
  EXPECT_EQ(memory.hasPool(), GetParam());
  rt::DeviceBuffer<int> buffer = filled(1, first);
  delay(first);
  rt::fillAsync(buffer.span(), 2, first);
  EXPECT_EQ(read(buffer.useOn(second), second), all(2));
}

TEST_P(Buffers, WorkMovesOnToAThirdStreamAndBack) {
  const rt::Stream third(context);
  rt::DeviceBuffer<int> buffer = filled(1, first);
  delay(second);
  rt::fillAsync(buffer.useOn(second), 2, second);
  EXPECT_EQ(read(buffer.useOn(third), third), all(2));
  delay(third);
  rt::fillAsync(buffer.useOn(third), 3, third);
  EXPECT_EQ(read(buffer.useOn(first), first), all(3));
}

TEST_P(Buffers, TheFreeFollowsTheSecondStream) {
  rt::DeviceBuffer<int> result(memory, count, second);
  {
    rt::DeviceBuffer<int> source = filled(7, first);
    const rt::DeviceSpan<int> span = source.useOn(second);
    delay(second);
    rt::copyAsync(result.span(), span, second);
  }
  const rt::DeviceBuffer<int> reuse = filled(-1, first);
  EXPECT_EQ(read(result.span(), second), all(7));
}

TEST_P(Buffers, OutliveTheirStreamsAndTheirResource) {
  std::optional<rt::DeviceBuffer<int>> buffer;
  {
    const rt::Stream home(context);
    const rt::Stream side(context);
    buffer = filled(1, home);
    delay(side);
    rt::fillAsync(buffer->useOn(side), 2, side);
  }
  memory = rt::MemoryResource::plain(context);
  EXPECT_EQ(read(buffer->useOn(first), first), all(2));
}

TEST_P(Buffers, ReadersFollowTheWriter) {
  rt::DeviceBuffer<int> buffer = filled(1, first);
  delay(first);
  rt::fillAsync(buffer.span(), 2, first);
  EXPECT_EQ(read(buffer.readOn(second), second), all(2));
  delay(first);
  rt::fillAsync(buffer.useOn(first), 3, first);
  EXPECT_EQ(read(buffer.readOn(second), second), all(3));
}

TEST_P(Buffers, ReadersDoNotFollowEachOther) {
  const rt::Stream third(context);
  rt::DeviceBuffer<int> buffer = filled(1, first);
  buffer.readOn(first);
  buffer.readOn(second);
  const Gate gate(GetParam() ? first : second);
  EXPECT_EQ(read(buffer.readOn(third), third), all(1));
}

TEST_P(Buffers, AWriteFollowsTheReaders) {
  rt::DeviceBuffer<int> result(memory, count, second);
  rt::DeviceBuffer<int> source = filled(7, first);
  const rt::DeviceSpan<const int> span = source.readOn(second);
  delay(second);
  rt::copyAsync(result.span(), span, second);
  rt::zeroAsync(source.useOn(first), first);
  EXPECT_EQ(read(result.span(), second), all(7));
}

TEST_P(Buffers, TheFreeFollowsAReaderWhoseOwnerIsGone) {
  rt::DeviceBuffer<int> result(memory, count, second);
  {
    rt::DeviceBuffer<int> source = filled(7, first);
    {
      const rt::Stream reader(context);
      delay(reader);
      rt::copyAsync(result.useOn(reader), source.readOn(reader), reader);
    }
    source.readOn(second);
  }
  const rt::DeviceBuffer<int> reuse = filled(-1, first);
  EXPECT_EQ(read(result.useOn(second), second), all(7));
}

TEST_P(Buffers, MoveAndMayBeEmpty) {
  rt::DeviceBuffer<int> buffer = filled(1, first);
  rt::DeviceBuffer<int> other = filled(2, second);
  buffer = std::move(other);
  EXPECT_EQ(other.size(), 0U); // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(buffer.stream(), second.view());
  EXPECT_EQ(read(buffer.span(), second), all(2));

  rt::DeviceBuffer<int> empty(memory, 0, first);
  EXPECT_TRUE(read(empty.useOn(second), second).empty());
}

TEST_P(Buffers, RejectImpossibleSizes) {
  EXPECT_ERROR(rt::DeviceBuffer<int>(memory, SIZE_MAX / 2, first), "overflows");
  EXPECT_ERROR(rt::DeviceBuffer<char>(memory, 1ULL << 50, first), "CUDA_ERROR_OUT_OF_MEMORY");
  EXPECT_ERROR(rt::PinnedBuffer<int>(context, SIZE_MAX / 2), "overflows");
}

using Memory = RuntimeTest;

TEST_F(Memory, APoolBufferNeverMakesTheHostWait) {
  read(filled(0, first).span(), first); // The pool's first allocation maps memory.
  const Gate gate(first);
  rt::DeviceBuffer<int> buffer = filled(1, first);
  rt::zeroAsync(buffer.useOn(second), second);
  EXPECT_FALSE(second.isDone());
}

TEST_F(Memory, APoolHoldsFreeMemoryUntilItIsTrimmed) {
  filled(0, first);
  first.synchronize();
  EXPECT_EQ(memory.usedBytes(), 0U);
  EXPECT_GT(memory.reservedBytes(), 0U);
  memory.trim();
  EXPECT_EQ(memory.reservedBytes(), 0U);
  EXPECT_ERROR(rt::MemoryResource::plain(context).trim(), "no error");
}

TEST_F(Memory, TheHostViewOfAPinnedBufferWaits) {
  const rt::DeviceBuffer<int> buffer = filled(3, first);
  rt::PinnedBuffer<int> pinned(context, count);
  delay(first);
  rt::copyAsync(pinned.useOn(first), buffer.span(), first);
  EXPECT_EQ(toInts(pinned.host()), all(3));
}

TEST_F(Memory, APinnedTemporaryOutlivesItsCopy) {
  rt::DeviceBuffer<int> buffer = filled(0, first);
  {
    rt::PinnedBuffer<int> pinned(context, count);
    std::fill_n(pinned.host().begin(), count, 4);
    delay(first);
    rt::copyAsync(buffer.span(), pinned.useOn(first), first);
  }
  EXPECT_EQ(read(buffer.span(), first), all(4));
}

using Copies = RuntimeTest;

/// Between them, the tests copy through every pair of memory kinds.
class Routes : public RuntimeTest, public testing::WithParamInterface<bool> {
protected:
  Routes() { std::iota(input.begin(), input.end(), 1); }
  ~Routes() override { EXPECT_EQ(output, input); }

  template <class To, class From> void move(To to, From from) {
    delay(first);
    GetParam() ? rt::copyAsync(to, from, first) : rt::copy(to, from, first);
  }

  Ints input = all(0);
  Ints output = all(0);
};
INSTANTIATE_TEST_SUITE_P(, Routes, testing::Bool(),
                         [](const auto &info) { return info.param ? "Async" : "Blocking"; });

TEST_P(Routes, ThroughTheHost) { move(rt::hostSpan(output), rt::hostSpan(input)); }

TEST_P(Routes, ThroughPinnedMemory) {
  rt::PinnedBuffer<int> pinned(context, 2UL * count);
  const rt::PinnedSpan<int> span = pinned.useOn(first);
  move(span.subspan(0, count), rt::hostSpan(input));
  move(span.subspan(count, count), span.subspan(0, count));
  move(rt::hostSpan(output), span.subspan(count, count));
}

TEST_P(Routes, ThroughTheDevice) {
  rt::DeviceBuffer<int> device(memory, 2UL * count, first);
  const rt::DeviceSpan<int> span = device.span();
  move(span.subspan(0, count), rt::hostSpan(input));
  move(span.subspan(count, count), span.subspan(0, count));
  move(rt::hostSpan(output), span.subspan(count, count));
}

TEST_P(Routes, BetweenPinnedMemoryAndTheDevice) {
  rt::PinnedBuffer<int> pinned(context, 2UL * count);
  rt::DeviceBuffer<int> device(memory, count, first);
  const rt::PinnedSpan<int> span = pinned.useOn(first);
  move(span.subspan(0, count), rt::hostSpan(input));
  move(device.span(), span.subspan(0, count));
  move(span.subspan(count, count), device.span());
  move(rt::hostSpan(output), span.subspan(count, count));
}

TEST_F(Copies, FromPageableMemoryAreCompleteAtReturn) {
  rt::DeviceBuffer<int> buffer(memory, count, first);
  Ints values = all(1);
  delay(first);
  rt::copyAsync(buffer.span(), rt::hostSpan(values), first);
  std::fill(values.begin(), values.end(), 2);
  EXPECT_EQ(read(buffer.span(), second), all(1));
}

TEST_F(Copies, OfPinnedMemoryDoNotWait) {
  rt::DeviceBuffer<int> buffer = filled(1, first);
  rt::PinnedBuffer<int> pinned(context, count);
  const Gate gate(first);
  rt::copyAsync(pinned.useOn(first), buffer.span(), first);
  EXPECT_FALSE(first.isDone());
}

TEST_F(Copies, OntoThemselvesMakeNoDriverCall) {
  rt::DeviceBuffer<int> buffer = filled(1, first);
  rt::PinnedBuffer<int> pinned(context, count);
  const rt::PinnedSpan<int> pinnedSpan = pinned.useOn(first);
  Ints values = all(2);
  // With no current context, any driver call on this stream would fail.
  const rt::StreamView unusable = rt::StreamView::legacy();
  const size_t calls = isSimulated() ? streamtidySimCallCount() : 0;
  rt::copy(buffer.span(), buffer.span(), unusable);
  rt::copyAsync(buffer.span(), buffer.span(), unusable);
  rt::copy(pinnedSpan, pinnedSpan, unusable);
  rt::copyAsync(pinnedSpan, pinnedSpan, unusable);
  rt::copy(rt::hostSpan(values), rt::hostSpan(values), unusable);
  rt::copyAsync(rt::hostSpan(values), rt::hostSpan(values), unusable);
  EXPECT_EQ(isSimulated() ? streamtidySimCallCount() : 0, calls);
  EXPECT_EQ(read(buffer.span(), first), all(1));
}

TEST_F(Copies, RejectMismatchAndPartialOverlap) {
  rt::DeviceBuffer<int> buffer = filled(1, first);
  const rt::DeviceSpan<int> span = buffer.span();
  EXPECT_ERROR(rt::copyAsync(span.subspan(0, 3), span, first), "has 3 elements and the source 64");
  EXPECT_ERROR(rt::copyAsync(span.subspan(0, 8), span.subspan(7, 8), first), "partly overlap");
  EXPECT_ERROR(span.subspan(60, 5), "do not fit");
  EXPECT_ERROR(rt::copyAsync(span.subspan(0, 8), span.subspan(8, 8), first), "no error");
}

TEST_F(Copies, ClearInStreamOrder) {
  delay(first);
  rt::DeviceBuffer<int> buffer = filled(1, first);
  rt::zeroAsync(buffer.span(), first);
  EXPECT_EQ(read(buffer.span(), first), all(0));
}

TEST_F(Copies, FillElementsOfEachWidth) {
  rt::DeviceBuffer<int> buffer(memory, count, first);
  rt::fillAsync(rt::DeviceSpan<char>(reinterpret_cast<char *>(buffer.data()), count * 4UL), 1,
                first);
  EXPECT_EQ(read(buffer.span(), first), all(0x01010101));
  rt::fillAsync(rt::DeviceSpan<short>(reinterpret_cast<short *>(buffer.data()), count * 2UL), 2,
                first);
  EXPECT_EQ(read(buffer.span(), first), all(0x00020002));
  rt::zeroAsync(buffer.span(), first);
  EXPECT_EQ(read(buffer.span(), first), all(0));
}

TEST_F(Copies, FillWideElementsAndNothingBeyond) {
  rt::DeviceBuffer<double> buffer(memory, 50002, first);
  rt::fillAsync(buffer.span(), 0, first);
  rt::fillAsync(buffer.span().subspan(1, 50000), 0.1, first);
  std::vector<double> values(buffer.size());
  rt::copy(rt::hostSpan(values), buffer.span(), first);
  EXPECT_EQ(std::count(values.begin(), values.end(), 0.1), 50000);
  EXPECT_EQ(values.front() + values.back(), 0);
}

} // namespace
} // namespace streamtidy::test
