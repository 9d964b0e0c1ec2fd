// RUN: %clang --driver-mode=g++ -w -std=c++20 %s -o %t && %t
#include "Inputs/expect.h"
#include <compare>
#include <initializer_list>
#include <new>

struct Left {
  int left = 1;
  Left() { note(kind()); }
  virtual ~Left() { note(kind()); }
  virtual int kind() const { return 1; }
};
struct Right {
  int right;
  explicit Right(int right) : right(right) {}
  virtual ~Right() = default;
  virtual int sum() = 0;
};
struct Both final : Left, Right {
  Noisy member{5};
  using Right::Right;
  int kind() const override { return Left::kind() + 1; }
  int sum() override { return left + right; }
};
struct Shared {
  int value = 3;
};
struct Middle : virtual Shared {};
struct Bottom : Middle {};

void inheritance() {
  Left *left = new Both(6);
  Right *right = static_cast<Both *>(left);
  EXPECT(left->kind() == 2 && right->sum() == 7 && static_cast<Both &>(*right).left == 1);
  EXPECT(dynamic_cast<Both *>(right)->left == 1);
  delete left;
  EXPECT_EVENTS(151);
  EXPECT(Bottom().value == 3);
}

struct Empty {};
struct Record : Empty {
  int first = 2, second = first + 1;
  int numbers[2] = {};
  union {
    long wide = 8;
    char narrow;
  };
  int add(int n) const { return first + n; }
};
struct Holder {
  Noisy items[2];
  int &target;
};
struct Version {
  int major, minor;
  auto operator<=>(const Version &) const = default;
};

void members() {
  Record a{.first = 4}, b, many[2] = {};
  b = a;
  static_cast<Empty &>(b) = Empty();
  EXPECT(b.first == 4 && b.second == 5 && b.numbers[1] == 0 && many[1].wide == 8);
  int Record::*field = &Record::second;
  auto method = &Record::add;
  EXPECT(b.*field == 5 && (b.*method)(1) == 5);
  {
    Holder holder{{1, 3}, a.first}, copy = holder;
    copy.target = 7;
  }
  EXPECT_EVENTS(4231);
  auto &[major, minor] = *new Version(1, 2);
  EXPECT(a.first == 7 && minor == 2 && (Version{major, 1} < Version{1, minor}));
  EXPECT((major <=> minor) < 0 && (minor <=> minor) == 0);
  alignas(Noisy) char storage[sizeof(Noisy)];
  (new (storage) Noisy(2))->~Noisy();
  EXPECT_EVENTS(2);
}

struct Counter {
  int count = 0;
  void run() {
    [this] { [&] { ++count; }(); }();
    [*this]() mutable { ++count; }();
  }
};

void lambdas(int n) {
  constexpr int Uncaptured = 4;
  int total = 0, pair[2] = {1, 2};
  auto add = [&total, n, pair, twice = 2 * n](auto extra) mutable {
    total += n++ + pair[1] + twice + extra + Uncaptured;
  };
  add(1), add('\0');
  EXPECT(total == 20 && n == 1);
  int (*plain)(int) = [](int x) { return x + 1; };
  Version (*generic)(int) = [](auto x) { return Version{x, x}; };
  EXPECT(plain(1) == 2 && generic(3).minor == 3);
  Counter counter;
  counter.run();
  EXPECT(counter.count == 1);
}

template <int Scale, typename... Numbers> int weigh(Numbers... numbers) {
  if constexpr (sizeof...(numbers) == 0)
    return -1;
  else
    return Scale * (numbers + ...);
}
template <typename T> struct Registry {
  static inline int size = sizeof(T);
};

void templates(int a, int b) {
  EXPECT(weigh<2>(a, b) == 6 && weigh<2>() == -1 && ++Registry<long>::size == 9);
  for (int each : {a, b})
    note(each);
  EXPECT_EVENTS(12);
  (a < b ? a : b) = 5;
  if (int larger = a < b ? b : a; larger != 5)
    abort();
}

int main() {
  inheritance();
  members();
  lambdas(1);
  templates(1, 2);
}
