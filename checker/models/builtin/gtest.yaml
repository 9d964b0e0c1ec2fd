# GoogleTest's comparisons take their operands by reference, read them, and order nothing.
version: 1
only-if-unseen: true
functions:
  # `EXPECT_EQ(nullptr, p)` passes the pointer itself.
  - name: testing::internal::EqHelper::Compare
    parameters: ["*", "*", "*", pointer]
    effects: []
  - name: [testing::internal::EqHelper::Compare, testing::internal::CmpHelperEQ,
           testing::internal::CmpHelperNE, testing::internal::CmpHelperLE, testing::internal::CmpHelperLT,
           testing::internal::CmpHelperGE, testing::internal::CmpHelperGT]
    effects: {host-access: {reads: ["&arg2", "&arg3"]}}
