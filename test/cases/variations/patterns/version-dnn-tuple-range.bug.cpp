#include <cudnn.h>
#include <tuple>

struct Attention;
void fused_attention(Attention &a);
void composed_attention(Attention &a);

namespace {
struct Version {
  size_t major, minor;
  bool operator<(const Version &o) const { return std::tie(major, minor) < std::tie(o.major, o.minor); }  // EXPECT: stream-version-cap-fallback
};

Version loaded() {
  const size_t v = cudnnGetVersion();
  return {v / 10000, v % 10000 / 100};
}

constexpr Version kFirst{9, 1}, kUntested{9, 6};
}  // namespace

void attention(Attention &a) {
  static const Version v = loaded();
  const bool too_old = v < kFirst;
  const bool too_new = !(v < kUntested);  // EXPECT: stream-version-cap-fallback
  if (too_old || too_new)  // EXPECT: stream-version-cap-fallback
    composed_attention(a);
  else
    fused_attention(a);
}
