// Tests that a stored module comes back unchanged, and that damaged bytes give an error.

#include "Example.h"

#include "ir/Serialization.h"

#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

#include <gmock/gmock.h>

namespace streamtidy::ir {
namespace {

using testing::HasSubstr;

std::string errorOf(llvm::StringRef bytes) { return toString(deserialize(bytes).takeError()); }

struct Serialization : testing::Test, Example {
  Serialization() {
    module.files.push_back({"/a.cu"});
    module.strings.emplace_back("with\0zero", 9);
    module.globals.push_back({.name = "counter", .type = Int});
    function.parameters[0].defaultValue = INT64_MIN;
    builder.location = {0, 3, 7, 40};
    builder.forRange(Operand::constant(0), Operand::reg(0), Int, Int, [&](Operand index) {
      builder.store({Operand::Kind::Global, 0}, index, Int);
      callG({Operand::Kind::String, 0});
    });
    builder.emit(Opcode::Return, {Operand::constant(-1)});
    finish();
  }

  Instruction &firstInstruction() { return module.functions[1].blocks[0].instructions[0]; }
};

TEST_F(Serialization, RoundTrips) {
  const std::string bytes = serialize(module);
  llvm::Expected<Module> read = deserialize(bytes);
  ASSERT_TRUE(bool(read)) << toString(read.takeError());
  EXPECT_EQ(serialize(*read), bytes);
  EXPECT_EQ(read->strings, module.strings);
  EXPECT_EQ(read->mainFile, None);
  EXPECT_EQ(read->functions[1].parameters[0].defaultValue, INT64_MIN);
  EXPECT_EQ(read->functions[1].blocks[0].instructions[0].location, firstInstruction().location);
}

TEST_F(Serialization, NamesAForeignFileAndAnotherVersion) {
  EXPECT_THAT(errorOf("something else altogether"), HasSubstr("not a stored"));
  std::string bytes = serialize(module);
  bytes[4] = 99;
  EXPECT_THAT(errorOf(bytes), HasSubstr("format version 99"));
}

TEST_F(Serialization, RejectsEveryTruncationAndEveryChangedByte) {
  const std::string bytes = serialize(module);
  for (size_t index = 0; index < bytes.size(); ++index) {
    std::string changed = bytes;
    changed[index] ^= 1;
    EXPECT_NE(errorOf(changed), "") << index;
    EXPECT_NE(errorOf(bytes.substr(0, index)), "") << index;
  }
}

TEST_F(Serialization, WhatPassesDespiteDamageIsSafeToRead) {
  const std::string bytes = serialize(module);
  size_t rejected = 0;
  for (size_t index = 16; index < bytes.size(); ++index) {
    for (const char damage : {'\x01', '\x3f', '\x7f', '\xff'}) {
      std::string changed = bytes;
      changed[index] = damage;
      llvm::support::endian::write64le(&changed[8], llvm::xxh3_64bits(changed.substr(16)));
      if (llvm::Expected<Module> read = deserialize(changed))
        print(*read, llvm::nulls());
      else
        rejected += !toString(read.takeError()).empty();
    }
  }
  EXPECT_GT(rejected, bytes.size());
}

TEST_F(Serialization, RejectsARegisterOutOfRange) {
  firstInstruction().operands[0] = Operand::reg(1000);
  EXPECT_THAT(errorOf(serialize(module)), HasSubstr("bad operand in 'f'"));
}

TEST_F(Serialization, RejectsABlockWithoutATerminator) {
  module.functions[1].blocks[0].instructions.pop_back();
  EXPECT_THAT(errorOf(serialize(module)), HasSubstr("bad terminator"));
}

TEST_F(Serialization, RejectsARecordThatContainsItself) {
  module.types.push_back({.kind = Type::Kind::Record, .fields = {0}});
  module.fields.push_back({.type = 1});
  EXPECT_THAT(errorOf(serialize(module)), HasSubstr("contains itself"));
}

} // namespace
} // namespace streamtidy::ir
