#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

class Usage : public Pipeline {};

TEST_F(Usage, MistakesAreNamed) {
  const std::string pretrain = "qestrel pretrain --shards shards --out run ";
  expect_refused("qestrel", {"a command is missing"});
  expect_refused("qestrel train", {"no command \"train\""});
  expect_refused("qestrel pretrain --shards shards", {"--out is required"});
  expect_refused(pretrain + "--step 5", {"--step"});
  expect_refused(pretrain + "--steps many", {"--steps takes a whole number", "many"});
  expect_refused(pretrain + "--steps -1", {"--steps takes a whole number from 1"});
  expect_refused(pretrain + "--steps 5 --epochs 2", {"not both"});
  expect_refused(pretrain + "--preset huge", {"tiny, small, paper"});
  expect_refused(pretrain + "--dim 100 --heads 8", {"--dim (100) must be a multiple of --heads (8)"});
  expect_refused("qestrel inspect .", {"not a folder of shards, a run or a model"});
}

TEST_F(Usage, HelpShowsAnExampleAndTheDefaults) {
  EXPECT_THAT(succeed("qestrel --help"), testing::HasSubstr("finetune"));
  EXPECT_THAT(succeed("qestrel shard --help"),
              testing::AllOf(testing::HasSubstr("example: qestrel shard"), testing::HasSubstr("32000")));
}

TEST_F(Usage, ResultsThatCannotBeWrittenAreAFailure) {
  write_file("scores", "1\n2\n");
  const Finished finished = shell("qestrel eval --gold scores --pred scores >/dev/full");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, testing::HasSubstr("No space left"));
}

}  // namespace
}  // namespace qestrel
