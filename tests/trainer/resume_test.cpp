#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class Resume : public Pipeline {
 protected:
  // Sends the signal once the log of `run` has so many lines.
  static Finished interrupt(const std::string& command, const std::string& signal, int lines) {
    return shell(
        fmt::format("set -m; {} & until (($(cat run/log.jsonl | wc -l) >= {})) || ! kill -0 $!; do sleep "
                    "0.01; done 2>/dev/null;"
                    "kill -{} $!; wait $!",
                    command, lines, signal));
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
  for (const char* signal : {"INT", "TERM", "USR1"}) {
    const Finished stopped = interrupt(command + "run", signal, lines += 15);
    EXPECT_EQ(stopped.status, 75) << signal;
    EXPECT_THAT(stopped.err, HasSubstr("with a checkpoint"));
  }
  expect_refused("qestrel score --model run --src dev.en --mt dev.de", {"has not finished"});
  EXPECT_THAT(shell(command + "run").err, HasSubstr("Resuming"));
  expect_as_unbroken();
}

// With a checkpoint at every step, most kills come in the middle of a save.
TEST_F(Resume, KilledWhileSavingEndsWithTheSameBytes) {
  make_shards();
  const std::string command = std::string(kPretrain) + "--steps 150 --log-every 1 --out ";
  succeed(command + "unbroken");
  for (int lines = 10; lines < 100; lines += 20)
    EXPECT_EQ(interrupt(command + "run --save-every 1", "KILL", lines).status, 137);
  succeed(command + "run");
  expect_as_unbroken();
  EXPECT_EQ(listing("run/checkpoints").size(), 3);
}

TEST_F(Resume, FinetuningKeepsItsBestModelThroughAKill) {
  make_predictor();
  const std::string command =
      std::string(kFinetune) + "--steps 150 --validate-every 10 --save-every 7 --log-every 1 --out ";
  succeed(command + "unbroken");
  EXPECT_EQ(interrupt(command + "run", "KILL", 75).status, 137);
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

TEST_F(Resume, ADamagedCheckpointGivesWayToTheOneBefore) {
  make_shards();
  const std::string command = std::string(kPretrain) + "--steps 30 --save-every 10 --log-every 5 --out ";
  succeed(command + "unbroken");
  succeed("cp -r unbroken run; rm -r run/model");
  flip_bit("run/checkpoints/step-000000030/adam_means.safetensors");
  flip_bit("run/checkpoints/step-000000020/state.json");
  EXPECT_THAT(shell(command + "run").err, HasSubstr("checkpoint of step 10"));
  expect_as_unbroken();
}

TEST_F(Resume, OtherSettingsOrDataAreNamedAndChangeNothing) {
  make_predictor();
  const std::string before = weights("predictor");
  const std::string command = std::string(kPretrain) + "--out predictor ";
  EXPECT_THAT(shell(command + "--steps 10").err, HasSubstr("has finished already"));
  expect_refused(command + "--steps 20 --seed 5", {"--seed was 1 and is now 5"});
  expect_refused(command + "--steps 5", {"has trained for 10 steps"});
  expect_refused(std::string(kPretrain) + "--out qe", {"qe exists and does not hold a run"});
  succeed("mv shards old; qestrel shard --langs en de --corpus dev --vocab old/vocab.model --out shards");
  expect_refused(command + "--steps 20", {"content hash"});
  EXPECT_TRUE(weights("predictor") == before);
}

}  // namespace
}  // namespace qestrel
