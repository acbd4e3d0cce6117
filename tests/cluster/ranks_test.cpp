#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

class Ranks : public Pipeline {
 protected:
  // Runs the command alone and under mpirun, and compares the weights and the logs.
  static void expect_same_updates(const std::string& command, const std::vector<int>& rank_counts) {
    const std::string options = " --precision fp32 --log-every 1 --out ";
    succeed(command + options + "alone");
    succeed(command + " --seed 2" + options + "reseeded");
    EXPECT_GT(largest_difference("alone", "reseeded"), 1e-3);
    for (const int ranks : rank_counts) {
      const std::string run = fmt::format("ranks-{}", ranks);
      succeed(fmt::format("{}{}{}{}", mpirun(ranks), command, options, run));
      EXPECT_LT(largest_difference("alone", run), 1e-5) << run;
      expect_same_log("alone", run, 1e-5);
    }
  }
};

TEST_F(Ranks, OneTwoAndThreePretrainAlike) {
  make_shards();
  expect_same_updates("qestrel pretrain --shards shards --preset tiny --device cpu --steps 10", {1, 2, 3});
}

TEST_F(Ranks, OneTwoAndThreeFinetuneAlike) {
  make_predictor();
  expect_same_updates(
      "qestrel finetune --init predictor --train qe/train --dev qe/dev --device cpu --rate 1e-4 --steps 5",
      {1, 2, 3});
}

TEST_F(Ranks, ThoseWithoutAPairStillTakePart) {
  make_shards();
  expect_same_updates(
      "qestrel pretrain --shards shards --preset tiny --device cpu --steps 4 --batch-tokens 20", {3});
}

TEST_F(Ranks, ABatchThatIsSplitIntoPassesMakesTheSameUpdate) {
  make_shards();
  const std::string command =
      "qestrel pretrain --shards shards --preset tiny --device cpu --precision fp32 --steps 5 ";
  succeed(command + "--out whole");
  succeed(mpirun(2) + command + "--pass-tokens 300 --out split");
  EXPECT_LT(largest_difference("whole", "split"), 1e-5);
  expect_same_log("whole", "split", 1e-5);
}

TEST_F(Ranks, TheDoctorListsThemAndChecksKernelsAndSums) {
  const std::string report = succeed(mpirun(2) + "qestrel doctor --device cpu");
  for (const char* line : {"\n   0 .* CPU thread", "\n   1 .* CPU thread", "\nLSTM +[0-9.e-]+ ok",
                           "MPI on 2 ranks: ok, .* GB/s", "All is well"}) {
    EXPECT_THAT(report, testing::ContainsRegex(line));
  }
}

TEST_F(Ranks, ScoreEachLineOnceAndInOrder) {
  make_estimator();
  const std::string command =
      "qestrel score --model estimator --src qe/test.src --mt qe/test.mt --device cpu --precision fp32";
  EXPECT_THAT(numbers(succeed(mpirun(3) + command)),
              testing::Pointwise(testing::DoubleNear(1e-5), numbers(succeed(command))));
}

TEST_F(Ranks, BadInputIsReportedOnceWithStatusTwo) {
  const Finished finished = shell(mpirun(3) + kPretrain + "--out run");
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, testing::HasSubstr("qestrel: shards"));
  EXPECT_EQ(finished.err.find("qestrel: "), finished.err.rfind("qestrel: "));
}

TEST_F(Ranks, OneThatFailsAloneEndsTheJob) {
  make_shards();
  const std::string command = std::string(kPretrain) + "--out run";
  const Finished finished =
      shell(fmt::format("timeout 60 {}{} : -n 1 {} --no-such-option", mpirun(1), command, command));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, testing::HasSubstr("on rank 1"));
}

}  // namespace
}  // namespace qestrel
