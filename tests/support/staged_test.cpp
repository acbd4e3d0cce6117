#include "tests/fixtures/files.h"

namespace qestrel {
namespace {

using testing::ElementsAre;

class Staging : public InFolder {};

TEST_F(Staging, TheOldContentStandsUntilTheCommitAndNothingElseIsLeft) {
  write_file("folder/file", "old");
  for (const bool commit : {false, true}) {
    {
      Staged staged("folder");
      write_file(staged.make_folder() / "file", "new");
      EXPECT_EQ(read_file("folder/file"), "old");
      if (commit) staged.commit();
    }
    EXPECT_EQ(read_file("folder/file"), commit ? "new" : "old");
    EXPECT_THAT(listing(), ElementsAre("folder"));
  }
}

TEST_F(Staging, WhatAKilledWriterLeftDoesNotReachTheResult) {
  const fs::path partial = Staged("folder").path();
  write_file(partial / "stale", "");
  Staged staged("folder");
  write_file(staged.make_folder() / "file", "");
  staged.commit();
  EXPECT_THAT(listing("folder"), ElementsAre("file"));
}

TEST_F(Staging, ASecondWriterIsRefused) {
  const Staged first("file");
  EXPECT_EQ(refusal([] { write_file("file", ""); }), "another process is writing file");
}

}  // namespace
}  // namespace qestrel
