// RUN: %clang --driver-mode=g++ -w -std=c++17 %s -o %t && %t
#include "Inputs/expect.h"
#include <algorithm>
#include <array>
#include <deque>
#include <list>
#include <map>
#include <numeric>
#include <queue>
#include <stack>
#include <unordered_map>
#include <vector>

template <typename Range> void noteAll(const Range &range) {
  for (int each : range)
    note(each);
}

void vectorsOfScalars(int n) {
  std::vector<int> zeroes(n), filled(n, 4), listed{1, 2}, copy(listed);
  EXPECT(zeroes.size() == 3 && zeroes[2] == 0 && filled.back() == 4 && copy.at(1) == 2);
  copy.push_back(3);
  copy.resize(5, 7);
  copy.erase(copy.begin() + 1);
  copy.pop_back();
  noteAll(copy);
  EXPECT_EVENTS(137);
  std::vector<int> moved(std::move(copy)), part(moved.begin() + 1, moved.end());
  EXPECT(copy.empty() && *moved.rbegin() == 7 && part.front() == 3 && listed.size() == 2);
  copy = listed;
  listed = {5};
  std::swap(copy, listed);
  std::iota(zeroes.begin(), zeroes.end(), 1);
  EXPECT(*copy.data() == 5 && std::accumulate(zeroes.begin(), zeroes.end(), 0) == 6);
  EXPECT(std::find(zeroes.begin(), zeroes.end(), 2) - zeroes.begin() == 1);
  std::vector<std::vector<int>> grid(2, listed);
  grid[0][0] = 8;
  EXPECT(grid[1][0] == 1);
}

struct Job {
  Noisy noisy;
  long size;
  Job(const char *) : noisy(1), size(0) {}
  Job(Noisy noisy, long size = 6) : noisy(std::move(noisy)), size(size) {}
};

void vectorsOfObjects() {
  {
    std::vector<Job> jobs;
    jobs.reserve(4);
    jobs.emplace_back("name");
    EXPECT(jobs.emplace_back(2, 3).size == 3 && jobs.emplace_back(Noisy(3)).size == 6);
    jobs.push_back(jobs[2]);
    jobs.pop_back();
    EXPECT_EVENTS(4);
    std::vector<Noisy> defaults(3);
    defaults.resize(1);
    defaults = std::vector<Noisy>();
    EXPECT_EVENTS(999);
  }
  EXPECT_EVENTS(123);
}

template <typename T> struct NotingAllocator {
  using value_type = T;
  int id;
  T *allocate(size_t n) { return note(id), static_cast<T *>(::operator new(n * sizeof(T))); }
  void deallocate(T *block, size_t) { note(id + 1), ::operator delete(block); }
};

void allocators() {
  {
    std::vector<int, NotingAllocator<int>> unused(NotingAllocator<int>{7}), used(2, NotingAllocator<int>{1});
    auto moved = std::move(used);
    EXPECT(moved[1] == 0);
  }
  EXPECT_EVENTS(12);
}

void otherSequences() {
  std::deque<int> deque{2, 3};
  deque.push_front(1);
  deque.pop_back();
  std::list<int> list(1, 4);
  list.push_back(5);
  std::array<int, 2> array{6};
  noteAll(deque), noteAll(list), noteAll(array);
  EXPECT_EVENTS(124560);
  std::queue<Noisy> queue;
  std::stack<int> stack;
  queue.emplace(1), queue.push(2), queue.pop(), stack.push(3), stack.push(4), stack.pop();
  EXPECT(queue.front().id == 2 && queue.size() == 1 && stack.top() == 3);
  EXPECT_EVENTS(1);
}

void maps() {
  {
    std::map<int, Noisy> map;
    EXPECT(map.find(1) == map.end() && map.try_emplace(1, 1).second && !map.try_emplace(1).second);
    map.emplace(2, 2);
    map.insert(std::make_pair(3, Noisy(3)));
    EXPECT(map[4].id == 9 && map.size() == 4 && map.find(2)->second.id == 2 && map.count(3));
    EXPECT(map.erase(map.find(2))->first == 3 && map.erase(4) == 1 && map.erase(4) == 0);
    EXPECT_EVENTS(29);
    for (const auto &[key, value] : map)
      note(key);
    map.erase(1);
    map.insert_or_assign(3, Noisy(5));
  }
  EXPECT_EVENTS(13135);
  int key;
  std::unordered_map<int *, int> table{{nullptr, 1}};
  table[&key] += 2;
  EXPECT(table.at(&key) == 2 && table.find(nullptr) != table.cend());
  table.clear();
  EXPECT(table.empty() && table.begin() == table.end() && !table.count(&key));
}

int main() {
  vectorsOfScalars(3);
  vectorsOfObjects();
  allocators();
  otherSequences();
  EXPECT_EVENTS(2);
  maps();
}
