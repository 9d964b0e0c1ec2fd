// Tests how the edits of several findings combine.

#include "report/Fixes.h"
#include "report/Baseline.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>

namespace streamtidy::report {
namespace {

class WithFile : public testing::Test {
protected:
  void SetUp() override {
    int descriptor = 0;
    llvm::SmallString<128> path;
    ASSERT_FALSE(llvm::sys::fs::createTemporaryFile("source", "cu", descriptor, path));
    llvm::raw_fd_ostream(descriptor, /*shouldClose=*/true) << "one();\r\none();\r\n";
    file = std::string(path);
  }
  void TearDown() override { EXPECT_FALSE(llvm::sys::fs::remove(file)); }

  std::string file;
  Sources sources;
};

TEST_F(WithFile, AConflictingFixIsLeftOutWhole) {
  FixSet fixes(sources);
  EXPECT_TRUE(fixes.add({{file, 0, 3, "first"}}));
  EXPECT_FALSE(fixes.add({{file, 8, 3, "lost"}, {file, 2, 2, "overlap"}}));
  EXPECT_FALSE(fixes.add({{file, 99, 0, "outside"}}));
  EXPECT_TRUE(fixes.add({{file, 0, 3, "first"}, {file, 8, 0, "// "}}));
  EXPECT_EQ(fixes.editedFiles().at(file), "first();\r\n// one();\r\n");
}

TEST_F(WithFile, InsertedLinesEndLikeTheFile) {
  Finding finding{.fix = {{file, 0, 0, "a\nb\r\n"}}};
  matchLineEndings(finding, sources);
  EXPECT_EQ(finding.fix[0].replacement, "a\r\nb\r\n");
}

TEST_F(WithFile, OnlyAnUnambiguousNoteFixIsChosen) {
  Finding finding{.notes = {{.fix = {{file, 0, 0, "a"}}}}};
  EXPECT_EQ(chooseFix(finding, false), nullptr);
  EXPECT_EQ(chooseFix(finding, true), &finding.notes[0].fix);
  finding.notes.push_back({.fix = {{file, 0, 0, "b"}}});
  EXPECT_EQ(chooseFix(finding, true), nullptr);
}

TEST_F(WithFile, ABaselineEntryHidesOneCopyOfItsFinding) {
  Report report{{{Finding{"check", {file, 1, 1, 0}}}}};
  Baseline baseline = llvm::cantFail(Baseline::fromJson(Baseline::of(report, sources).toJson()));
  report.results.push_back({Finding{"check", {file, 2, 1, 8}}});
  std::vector<std::string> names = fingerprints(report, sources);
  EXPECT_NE(names[0], names[1]);
  EXPECT_EQ(baseline.removeKnown(report, sources), 1U);
  EXPECT_EQ(report.results.size(), 1U);
}

} // namespace
} // namespace streamtidy::report
