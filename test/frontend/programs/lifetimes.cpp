// RUN: %clang --driver-mode=g++ -w -std=c++14 %s -o %t && %t
#include "Inputs/expect.h"

struct Failure {
  int code;
};
struct WorseFailure : Failure {};
int fail() { throw Failure{7}; }
int idOf(const Noisy &n) { return n.id; }
int consume(Noisy n = Noisy(6)) { return note(8); }

void scopes() {
  {
    Noisy a(1), b(2), array[2] = {3, 4};
  }
  EXPECT_EVENTS(4321);
  for (Noisy i(1); i.id < 4; ++i.id) {
    Noisy inner(5);
    if (i.id == 1)
      continue;
    break;
  }
  EXPECT_EVENTS(552);
  int round = 0;
again: {
  Noisy inner(++round);
  if (round < 3)
    goto again;
}
  EXPECT_EVENTS(123);
}

void temporaries(bool yes) {
  note(idOf(Noisy(1)) + idOf(Noisy(2)));
  EXPECT_EVENTS(321);
  for (int i = 0; i < 2; ++i)
    note(i == 0 ? idOf(Noisy(1)) : idOf(Noisy(2)));
  EXPECT_EVENTS(1122);
  if (!yes && idOf(Noisy(1)) || idOf(Noisy(2)))
    note(3);
  EXPECT_EVENTS(23);
  {
    const Noisy &kept = Noisy(1);
    const int &member = Noisy(2).id;
    Noisy chosen = yes ? Noisy(3) : Noisy(4);
    consume();
  }
  EXPECT_EVENTS(86321);
}

Noisy named(bool fails) {
  Noisy result(1), other(2);
  if (fails)
    fail();
  return result;
}
Noisy either(bool first) {
  Noisy a(1), b(2);
  return first ? a : b;
}

void results() {
  note(named(false).id + 4);
  EXPECT_EVENTS(251);
  either(false);
  EXPECT_EVENTS(213);
  try {
    named(true);
  } catch (Failure failure) {
    note(failure.code);
  }
  EXPECT_EVENTS(217);
}

struct Partial : Noisy {
  Noisy built{2};
  int failing;
  Noisy never{3};
  Partial() : Noisy(1), failing(fail()) {}
  explicit Partial(int) : Noisy(1), failing(0) {}
  explicit Partial(bool) try : Partial(0) { fail(); } catch (...) {
    note(5);
  }
  ~Partial() { note(4); }
  static void operator delete(void *block) {
    note(6);
    ::operator delete(block);
  }
};

template <typename Action> void survive(Action action) {
  try {
    action();
    abort();
  } catch (const WorseFailure &) {
    note(9);
  } catch (const Failure &) {
  }
}

void unwinding() {
  survive([] { new Partial; });
  EXPECT_EVENTS(216);
  survive([] { Partial delegating(true); });
  EXPECT_EVENTS(43215);
  survive([] {
    struct {
      Noisy a, b;
    } pair{1, fail()};
  });
  EXPECT_EVENTS(1);
  survive([] {
    Noisy outer(1);
    try {
      Noisy inner(2);
      idOf(Noisy(3)), throw WorseFailure();
    } catch (int) {
      abort();
    } catch (Failure &) {
      Noisy handling(4);
      throw;
    }
  });
  EXPECT_EVENTS(32419);
}

void heap(int n) {
  delete new Partial(0);
  EXPECT_EVENTS(43216);
  delete[] new Noisy[n]{1, 1};
  EXPECT_EVENTS(911);
  int *zeroes = new int[n]();
  EXPECT(zeroes[n - 1] == 0);
  delete[] zeroes;
  delete static_cast<Noisy *>(nullptr);
}

int once() {
  static int value = note(1);
  return value;
}

int main() {
  scopes();
  temporaries(true);
  results();
  unwinding();
  heap(3);
  EXPECT(once() + once() == 2);
  EXPECT_EVENTS(1);
}
