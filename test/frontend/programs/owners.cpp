// RUN: %clang --driver-mode=g++ -w -std=c++17 %s -o %t && %t
#include "Inputs/expect.h"
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>
#include <utility>

struct Base : std::enable_shared_from_this<Base> {
  virtual ~Base() = default;
};
struct Derived : Base {
  Noisy noisy;
  explicit Derived(int id) : noisy(id) {}
};
int finish(int *id) { return note(*id); }

void uniquePointers() {
  int id = 3;
  {
    std::unique_ptr<Base> first = std::make_unique<Derived>(1), second;
    second = std::move(first);
    EXPECT(!first && second != nullptr);
    second.reset(new Derived(2));
    std::unique_ptr<int, decltype(&finish)> handle(&id, finish);
  }
  EXPECT_EVENTS(132);
}

void sharedPointers() {
  std::weak_ptr<Base> weak;
  {
    std::shared_ptr<Base> first = std::make_shared<Derived>(1), second = first;
    weak = first;
    first.reset();
    second = second;
    EXPECT(first == nullptr && second != first && weak.lock() == second);
    EXPECT(second->shared_from_this().use_count() == 2);
    EXPECT(std::static_pointer_cast<Derived>(second)->noisy.id == 1);
    EXPECT_EVENTS(0);
    second = std::make_unique<Derived>(2);
    EXPECT(weak.expired() && !weak.lock());
  }
  EXPECT_EVENTS(12);
  int id = 3;
  {
    std::shared_ptr<int> byFunction(&id, finish);
    std::shared_ptr<void> byLambda(&id, [kept = Noisy(5)](auto *p) { note(*p + 1); });
    std::shared_ptr<int> alias(std::shared_ptr<Noisy>(new Noisy(6)), &id);
    EXPECT(*alias == 3);
  }
  EXPECT_EVENTS(6453);
}

void functions() {
  {
    std::function<long(int)> empty, counter = [kept = Noisy(1)](int n) mutable { return kept.id += n; };
    auto copy = counter;
    EXPECT(!empty && counter(2) == 3 && copy(2) == 4 && counter != nullptr);
    empty = std::move(copy);
    counter = note;
    counter(7);
  }
  EXPECT_EVENTS(374);
  std::function<Noisy(Noisy, int &)> pass = [](auto noisy, int &out) { return out = 1, std::move(noisy); };
  int out = 0;
  EXPECT(pass(Noisy(2), out).id == 2 && out == 1);
  std::function<void()> bound = std::bind(note, std::ref(out));
  bound();
  EXPECT_EVENTS(21);
}

void values() {
  {
    std::optional<Noisy> maybe;
    EXPECT(!maybe);
    maybe.emplace(1);
    maybe = std::nullopt;
    maybe = Noisy(2);
    EXPECT(maybe->id == 2);
  }
  EXPECT_EVENTS(12);
  auto [a, b] = std::make_tuple(1, 2L);
  std::tie(a, b) = std::pair(b, a + 4);
  EXPECT(std::exchange(a, 0) == 2 && std::max<long>(a, b) == 5);
  std::atomic<int> count{2};
  EXPECT(--count == 1 && count.fetch_sub(1) == 1 && count.load() == 0);
  static std::once_flag flag;
  std::call_once(flag, note, 1);
  std::call_once(flag, [] { note(2); });
  EXPECT_EVENTS(1);
}

int main() {
  uniquePointers();
  sharedPointers();
  functions();
  values();
}
