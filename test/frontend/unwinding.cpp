// Calls share their unwind blocks, and only calls that may throw have one.
// RUN: %streamtidy --dump-ir %s -- -std=c++17 | FileCheck %s

struct Owner {
  Owner();
  ~Owner();
};
void mayThrow();
void neverThrows() noexcept;
extern "C" void writtenInC();

void shared() {
  Owner owner;
  mayThrow();
  neverThrows();
  writtenInC();
  mayThrow();
}
// CHECK-LABEL: function shared(
// CHECK: call Owner::Owner(&owner.0) ;
// CHECK-NEXT: call mayThrow() unwind b1
// CHECK-NEXT: call neverThrows() ;
// CHECK-NEXT: call writtenInC() ;
// CHECK-NEXT: call mayThrow() unwind b1
// CHECK-NEXT: call Owner::~Owner(&owner.0) ; unwinding.cpp:[[@LINE-7]]:1
// CHECK: b1:
// CHECK-NEXT: call Owner::~Owner(&owner.0)
// CHECK-NEXT: end &owner.0
// CHECK-NEXT: unwind ;

void terminates() noexcept { mayThrow(); }
// CHECK-LABEL: function terminates(
// CHECK: call mayThrow() unwind b1
// CHECK: b1:
// CHECK-NEXT: abort
