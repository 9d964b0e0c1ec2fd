// A build with per-thread default streams, where handle 0 means what it does for the driver.
#include "support.hpp"

namespace streamtidy::test {
namespace {

using PerThreadBuild = RuntimeTest;

TEST_F(PerThreadBuild, ZeroIsThePerThreadStream) {
  const rt::ContextScope scope(context);
  const rt::StreamView zero = rt::StreamView::fromInteger(0);
  EXPECT_EQ(zero.toInteger(), 0U);
  EXPECT_EQ(zero.toProtocolInteger(), 2U);

  rt::DeviceBuffer<int> buffer = filled(1, zero);
  rt::Capture capture(zero);
  EXPECT_TRUE(rt::StreamView::perThread().isCapturing());
  rt::fillAsync(buffer.span(), 2, zero);
  capture.end().instantiate().launch(zero);
  EXPECT_EQ(read(buffer.useOn(first), first), all(2));
}

} // namespace
} // namespace streamtidy::test
