// Lets a program check its own results, whether it is compiled or its IR is interpreted.
#pragma once
#include <stdlib.h>

#define EXPECT(condition) ((condition) ? (void)0 : abort())

// The digits noted since the last EXPECT_EVENTS, in order.
static long events;
static inline int note(int digit) {
  events = events * 10 + digit;
  return digit;
}
#define EXPECT_EVENTS(digits) (EXPECT(events == (digits)), events = 0)

#ifdef __cplusplus
// Notes its number when it is destroyed, unless it was moved from.
struct Noisy {
  int id;
  Noisy(int id = 9) : id(id) {}
  Noisy(const Noisy &other) : id(other.id + 1) {}
  Noisy(Noisy &&other) noexcept : id(other.id) { other.id = 0; }
  Noisy &operator=(Noisy &&other) noexcept {
    if (id)
      note(id);
    id = other.id;
    other.id = 0;
    return *this;
  }
  ~Noisy() {
    if (id)
      note(id);
  }
};
#endif
