// RUN: %streamtidy %s 2>&1 | FileCheck %s --implicit-check-not=warning:
#include "Inputs/race.cuh"

void on_later_operation(char *buffer) {
  Streams s;
  WRITE(s.a);
  WRITE(s.b); // NOLINT
}

void on_earlier_operation(char *buffer) {
  Streams s;
  WRITE(s.a); // NOLINT(stream-unsynchronized-buffer-use)
  WRITE(s.b);
}

void on_previous_line(char *buffer) {
  Streams s;
  // NOLINTNEXTLINE(stream-*)
  WRITE(s.a);
  WRITE(s.b);
}

// NOLINTBEGIN(stream-unsynchronized-buffer-use)
void in_block(char *buffer) { RACE; }
// NOLINTEND(stream-unsynchronized-buffer-use)

void names_another_check(char *buffer) { RACE; } // NOLINT(stream-zero-as-absent)
// CHECK: :[[@LINE-1]]:{{.*}} warning:
// CHECK: 1 finding in 1 file; 4 suppressed by
