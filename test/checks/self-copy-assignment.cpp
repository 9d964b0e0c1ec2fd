// A guard against self-assignment is no evidence about other assignments; one in an overload is.
// RUN: %streamtidy %s | grep -v CHECK | FileCheck %s --implicit-check-not=warning:
#include <cassert>
#include <cstring>
struct Words {
  Words &operator=(const Words &other);
  Words &operator=(const int *first);
  int *data;
};
Words &Words::operator=(const Words &other) {
  if (this == &other)
    return *this;
  std::memcpy(data, other.data, 64);
  return *this;
}
Words &Words::operator=(const int *first) {
  assert(first != data);
  std::memcpy(data, first, 64);
  return *this;
}

void copyWords(int *to, const int *from) {
  if (to == from)
    return;
  std::memcpy(to, from, 64);
}
void copyWords(float *to, const float *from) {
  // CHECK: :[[@LINE+1]]:{{.*}} warning: 'copyWords' aborts
  assert(to != from);
  std::memcpy(to, from, 64);
}
