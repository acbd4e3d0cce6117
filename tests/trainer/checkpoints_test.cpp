#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Checkpoint : public Pipeline {};

TEST_F(Checkpoint, ADamagedOneGivesWayToTheOneBefore) {
  make_shards();
  const std::string command = std::string(kPretrain) + "--steps 30 --save-every 10 --log-every 5 --out ";
  succeed(command + "unbroken");
  for (const std::string& name : listing("unbroken/checkpoints/step-000000030")) {
    SCOPED_TRACE(name);
    succeed("rm -rf run; cp -r unbroken run; rm -r run/model");
    flip_bit("run/checkpoints/step-000000030/" + name);
    fs::resize_file("run/checkpoints/step-000000020/" + name, 100);
    EXPECT_THAT(shell(command + "run").err,
                testing::AllOf(HasSubstr("step-000000030/" + name), HasSubstr("checkpoint of step 10")));
    EXPECT_TRUE(weights("run") == weights("unbroken"));
    expect_same_log("unbroken", "run", 0);
  }
}

// The dev set's languages are swapped, so its loss is lowest early in the run.
TEST_F(Checkpoint, TheLastThreeAndTheBestAreKeptAndEachIsAModel) {
  write_corpus("corpus", 3000);
  succeed(
      "head -n 50 corpus.en >dev.de; head -n 50 corpus.de >dev.en;"
      "qestrel shard --langs en de --corpus corpus --dev dev --vocab-size 150 --out shards");
  succeed(std::string(kPretrain) + "--steps 100 --validate-every 10 --save-every 10 --out run");
  const auto lines = log("run");
  const Json best =
      *std::ranges::min_element(lines, {}, [](const Json& line) { return line["dev_loss"].get<double>(); });
  const std::string name = fmt::format("step-{:09}", best["step"].get<int>());
  EXPECT_THAT(listing("run/checkpoints"),
              ElementsAre(name, "step-000000080", "step-000000090", "step-000000100"));
  EXPECT_EQ(Json::parse(succeed("qestrel inspect --json run/checkpoints/" + name))["kind"], "predictor");
}

TEST_F(Checkpoint, AFullDiskIsAClearErrorAndTheOlderOnesStayWhole) {
  if (shell("unshare --map-root-user --mount true").status != 0)
    GTEST_SKIP() << "this user cannot mount a small disk";
  make_shards();
  const std::string command = mpirun(2) + kPretrain + "--steps 400 --log-every 1 --out ";
  succeed(command + "unbroken");
  // Room for two checkpoints and a half
  const Finished full =
      shell(fmt::format("mkdir disk; size=$(($(du -sk unbroken/checkpoints | cut -f1) * 5 / 2))k unshare "
                        "--map-root-user --mount bash -c "
                        "'mount -t tmpfs -o size=$size tmpfs disk; {}disk/run --save-every 10; status=$?; cp "
                        "-r disk/run run; exit $status'",
                        command));
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, testing::ContainsRegex("cannot write .*step-000000030.*No space left"));
  EXPECT_THAT(listing("run/checkpoints"), ElementsAre("step-000000010", "step-000000020"));
  EXPECT_THAT(shell(command + "run").err, HasSubstr("checkpoint of step 20"));
  EXPECT_TRUE(weights("run") == weights("unbroken"));
}

TEST_F(Checkpoint, NoneIsMadeOfStepsThatAreNotFiniteAndTheRunStops) {
  make_shards();
  const Finished finished = shell(mpirun(2) +
                                  "qestrel pretrain --shards shards --preset tiny --device cpu --rate 1e14 "
                                  "--steps 50 --save-every 1 --out run");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err,
              testing::AllOf(HasSubstr("Step 2 made no update"), HasSubstr("not been finite since step 2")));
  EXPECT_THAT(listing("run/checkpoints"), ElementsAre("step-000000001"));
  EXPECT_FALSE(fs::exists("run/model"));
}

}  // namespace
}  // namespace qestrel
