#include <csignal>

#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class Resume : public Pipeline {
 protected:
  // Sends the signal once the log of `run` has so many lines.
  static Finished interrupt(const std::string& command, int signal, int lines) {
    Background job("exec " + command);
    wait_for_log("run", lines);
    job.signal(signal);
    return job.wait();
  }

  static void expect_as_unbroken() {
    EXPECT_TRUE(weights("run") == weights("unbroken"));
    expect_same_log("unbroken", "run", 0);
  }
};

TEST_F(Resume, EachStopSignalSavesAndTheRunEndsWithTheSameBytes) {
  make_shards();
  const std::string command = std::string(kPretrain) + "--steps 600 --log-every 7 --out ";
  succeed(command + "unbroken");
  int lines = 0;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
    const Finished stopped = interrupt(command + "run", signal, lines += 15);
    EXPECT_EQ(stopped.status, 75) << signal;
    EXPECT_THAT(stopped.err, HasSubstr("with a checkpoint"));
  }
  expect_refused("qestrel score --model run --src dev.en --mt dev.de", {"has not finished"});
  const Json facts = Json::parse(succeed("qestrel inspect run --json"));
  EXPECT_EQ(facts["state"], "stopped");
  EXPECT_EQ(facts["restarts"], 2);
  EXPECT_EQ(facts["loss"], log("run").back()["loss"]);
  EXPECT_THAT(facts.value("time_left", ""), testing::MatchesRegex("0:[0-9]+"));
  EXPECT_THAT(shell(command + "run").err, HasSubstr("Resuming"));
  expect_as_unbroken();
}

// With a checkpoint at every step, most kills come in the middle of a save.
TEST_F(Resume, KilledWhileSavingEndsWithTheSameBytes) {
  make_shards();
  const std::string command = std::string(kPretrain) + "--steps 150 --log-every 1 --out ";
  succeed(command + "unbroken");
  for (int lines = 10; lines < 100; lines += 20)
    EXPECT_EQ(interrupt(command + "run --save-every 1", SIGKILL, lines).status, 137);
  succeed(command + "run");
  expect_as_unbroken();
  EXPECT_EQ(listing("run/checkpoints").size(), 3);
  EXPECT_EQ(reference("events.py", "run"), "150 steps agree\n");
}

TEST_F(Resume, FinetuningKeepsItsBestModelThroughAKill) {
  make_predictor();
  const std::string command =
      std::string(kFinetune) + "--steps 150 --validate-every 10 --save-every 7 --log-every 1 --out ";
  succeed(command + "unbroken");
  EXPECT_EQ(interrupt(command + "run", SIGKILL, 75).status, 137);
  succeed(command + "run");
  expect_as_unbroken();
}

TEST_F(Resume, ARunOnTwoRanksMadeLongerEqualsTheLongerRun) {
  make_shards();
  const std::string command = mpirun(2) + kPretrain + "--log-every 10 --validate-every 10 ";
  succeed(command + "--steps 30 --out unbroken");
  succeed(command + "--steps 10 --out run");
  succeed(command + "--steps 30 --out run");
  expect_as_unbroken();
}

TEST_F(Resume, ARunThatIsBeingMadeLongerDoesNotPassAsFinished) {
  make_predictor();
  fs::rename("predictor", "run");
  EXPECT_EQ(interrupt(std::string(kPretrain) + "--steps 100000 --log-every 1 --out run", SIGKILL, 5).status,
            137);
  expect_refused("qestrel finetune --init run --train qe/train --dev qe/dev --out estimator",
                 {"has not finished"});
  succeed(std::string(kPretrain) + "--steps 10 --out run");
  succeed("qestrel finetune --init run --train qe/train --dev qe/dev --steps 1 --out estimator");
}

TEST_F(Resume, OnAnotherNumberOfRanksTheLossStaysTheSame) {
  make_shards();
  const std::string command =
      "qestrel pretrain --shards shards --preset tiny --layers 1 --batch-tokens 400 --device cpu --precision "
      "fp32 --log-every 10 --validate-every 10 ";
  succeed(command + "--steps 130 --out unbroken");
  succeed(mpirun(2) + command + "--steps 30 --out run");
  succeed(mpirun(3) + command + "--steps 130 --out run");
  const auto expected = log("unbroken");
  const auto actual = log("run");
  ASSERT_EQ(actual.size(), 13);
  for (size_t i = 0; i < actual.size(); ++i) {
    EXPECT_EQ(actual[i]["tokens"], expected[i]["tokens"]);
    EXPECT_NEAR(actual[i]["loss"].get<double>(), expected[i]["loss"].get<double>(), 1e-3);
  }
}

TEST_F(Resume, KeepsThePrecisionThatTheRunBeganWith) {
  make_shards();
  const std::string command = std::string(kPretrain) + "--log-every 5 --validate-every 5 ";
  succeed(command + "--steps 10 --precision fp32 --out unbroken");
  succeed(command + "--steps 5 --precision fp32 --out run");
  succeed(command + "--steps 10 --out run");
  expect_as_unbroken();
}

TEST_F(Resume, OtherSettingsOrDataAreNamedAndChangeNothing) {
  make_predictor();
  const std::string before = weights("predictor");
  const std::string command = std::string(kPretrain) + "--out predictor ";
  EXPECT_THAT(shell(command + "--steps 10").err, HasSubstr("has finished already"));
  expect_refused(command + "--steps 20 --seed 5", {"--seed was 1 and is now 5"});
  expect_refused("qestrel pretrain --shards shards --out predictor --device cpu --preset tiny",
                 {"--dim was 32 and is now 128"});
  expect_refused(command + "--steps 5", {"has trained for 10 steps"});
  expect_refused(std::string(kPretrain) + "--out qe", {"qe exists and does not hold a run"});
  succeed("mv shards old; qestrel shard --langs en de --corpus dev --vocab old/vocab.model --out shards");
  expect_refused(command + "--steps 20", {"content hash"});
  succeed("rm -r shards; qestrel shard --langs en de --corpus corpus --vocab-size 100 --out shards");
  expect_refused(command + "--steps 20", {"the vocabulary's checksum"});
  EXPECT_TRUE(weights("predictor") == before);
}

}  // namespace
}  // namespace qestrel
