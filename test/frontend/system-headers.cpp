// Bodies in system headers are left to the models, but for simple parts of the standard library.
// RUN: %streamtidy --dump-ir %s -- -std=c++17 -isystem %S/Inputs \
// RUN:   | FileCheck %s --implicit-check-not="function library::" \
// RUN:       --implicit-check-not="function std::vector::insert"

#include <library.h>
#include <utility>
#include <vector>

int user(std::vector<int> &numbers, int &old) {
  library::wrapper();
  numbers.insert(numbers.end(), 3, 1);
  return numbers[std::exchange(old, 0)];
}
// CHECK-LABEL: function user(
// CHECK: call library::wrapper()
// CHECK: call std::vector::insert(
// CHECK-DAG: function std::exchange({{.*}} system ;
// CHECK-DAG: function std::vector::operator[]({{.*}} system implicit ;
// CHECK-DAG: assume
