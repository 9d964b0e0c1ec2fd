// Code that the IR does not hold is listed, and the rest of the file is still lowered.
// RUN: %streamtidy --dump-ir --allow-incomplete %s -- -std=c++17 \
// RUN:   | FileCheck %s --implicit-check-not="function broken("

void broken() { undeclared(); }

void caller(void *label) {
  broken();
  goto *label;
target:
  caller(&&target);
}
// CHECK: function caller(
// CHECK: call broken()
// CHECK: gap: broken function broken ; gaps.cpp:5:6
// CHECK: gap: unknown construct IndirectGotoStmt ; gaps.cpp:9:3
