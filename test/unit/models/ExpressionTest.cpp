// Tests how model expressions are parsed.

#include "models/Expression.h"

#include <gmock/gmock.h>

namespace streamtidy::models {
namespace {

using Kind = Expression::Kind;
using testing::HasSubstr;

Expression parsed(llvm::StringRef text) { return llvm::cantFail(Expression::parse(text)); }
std::string errorIn(llvm::StringRef text) {
  return llvm::toString(Expression::parse(text).takeError());
}

TEST(Expression, MultipliesBeforeItAdds) {
  const Expression sum = parsed("arg0 + arg1 * 0x10");
  ASSERT_EQ(sum.kind, Kind::Add);
  ASSERT_EQ(sum.operands[1].kind, Kind::Multiply);
  EXPECT_EQ(sum.operands[1].operands[1].number, 16);
}

TEST(Expression, SubtractsFromTheLeft) {
  EXPECT_EQ(parsed("a - b - c").operands[0].kind, Kind::Subtract);
}

TEST(Expression, MasksBeforeItCompares) {
  EXPECT_EQ(parsed("flags & 1 == 1").kind, Kind::Equal);
  EXPECT_EQ(parsed("a && b").kind, Kind::And);
}

TEST(Expression, TellsArgumentsFromParametersNamedLikeThem) {
  EXPECT_EQ(parsed("arg12").number, 12);
  EXPECT_EQ(parsed("args").kind, Kind::Parameter);
}

TEST(Expression, ChainsMembersAndWords) {
  const Expression word = parsed("this->storage.begin[1]");
  ASSERT_EQ(word.kind, Kind::Word);
  EXPECT_EQ(word.operands[0].name, "begin");
  EXPECT_EQ(word.operands[0].operands[0].name, "storage");
}

TEST(Expression, TakesATypePatternWhole) { EXPECT_EQ(parsed("uses_type(a::*b)").name, "a::*b"); }

TEST(Expression, KnowsWhatCanBeAssigned) {
  for (const char *place : {"result", "*arg0", "this[0]", "arg0->data", "state(stream, arg0)"})
    EXPECT_TRUE(parsed(place).isAssignable()) << place;
  for (const char *value : {"arg0", "this", "1", "stable(name)", "arg0 + 1"})
    EXPECT_FALSE(parsed(value).isAssignable()) << value;
}

TEST(Expression, NamesItsMistakes) {
  EXPECT_THAT(errorIn(""), HasSubstr("expected a name or a number"));
  EXPECT_THAT(errorIn("(arg0"), HasSubstr("expected ')'"));
  EXPECT_THAT(errorIn("arg0 % 2"), HasSubstr("unexpected '% 2'"));
  EXPECT_THAT(errorIn("length(arg0)"), HasSubstr("unknown function 'length'"));
  EXPECT_THAT(errorIn("span(arg0)"), HasSubstr("wrong number of operands for 'span'"));
  EXPECT_THAT(errorIn(std::string(100'000, '(')), HasSubstr("longer than"));
}

} // namespace
} // namespace streamtidy::models
