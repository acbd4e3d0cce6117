#include "support/shell.h"
#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

class VersionOne : public Pipeline {};

// tests/fixtures/version1.sh says what the archive holds.
TEST_F(VersionOne, ItsModelsScoreAndItsRunsGoOnAsTheyWouldHave) {
  succeed("cmake -E tar xf " + shell_words({QESTREL_SOURCE "/tests/fixtures/version1.tar.xz"}));
  EXPECT_THAT(
      numbers(succeed("qestrel score --model estimator --src qe/test.src --mt qe/test.mt --precision fp32")),
      testing::Pointwise(testing::DoubleNear(1e-5), numbers(read_file("test.scores"))));
  expect_refused("qestrel score --model estimator --src qe/test.src --mt qe/test.mt --json",
                 {"qestrel ensemble"});
  succeed(
      "qestrel ensemble --model estimator --dev qe/train --out calibrated; qestrel score --model calibrated "
      "--src qe/test.src --mt qe/test.mt --tags tags");
  EXPECT_EQ(succeed("wc -w <tags"), succeed("wc -w <qe/test.mt"));
  EXPECT_THAT(shell("sh finetune.sh --steps 6 --out estimator").err, testing::HasSubstr("Resuming"));
  expect_same_log("longer-estimator", "estimator", 1e-4);
  EXPECT_THAT(shell("sh pretrain.sh --steps 6 --out predictor").err, testing::HasSubstr("Resuming"));
  expect_same_log("longer-predictor", "predictor", 1e-4);
}

TEST_F(VersionOne, AModelThatLearnedNoTagsGivesNone) {
  succeed("cmake -E tar xf " + shell_words({QESTREL_SOURCE "/tests/fixtures/version1.tar.xz"}));
  succeed(
      "sed -i '/--tag-weight/s/0.3/0.0/' estimator/run.json;"
      "qestrel ensemble --model estimator --dev qe/train --out calibrated");
  expect_refused("qestrel score --model calibrated --src qe/test.src --mt qe/test.mt --tags tags", {"tags"});
}

class VersionThree : public Pipeline {};

// tests/fixtures/version3.sh says what the archive holds.
TEST_F(VersionThree, AnEnsembleOfEverySystemSaysWhatItDidAndItsRunGoesOn) {
  succeed("cmake -E tar xf " + shell_words({QESTREL_SOURCE "/tests/fixtures/version3.tar.xz"}));
  for (const std::string model : {"bidirectional", "rnn", "nmt", "ensemble"}) {
    succeed("qestrel inspect " + model);
    EXPECT_THAT(
        numbers(succeed("sh score.sh " + model + " | xargs -n 1")),
        testing::Pointwise(testing::DoubleNear(1e-4), numbers(succeed("xargs -n 1 <" + model + ".scores"))))
        << model;
  }
  succeed("qestrel score --model ensemble --src qe/test.src --mt qe/test.mt --tags tags --precision fp32");
  EXPECT_GT(Json::parse(succeed("qestrel eval --json --gold ensemble.tags --pred tags"))["f1_mult"], 0.98);
  EXPECT_THAT(shell("sh finetune.sh --init predictor --steps 6 --out bidirectional").err,
              testing::HasSubstr("Resuming"));
  expect_same_log("longer", "bidirectional", 1e-4);
}

}  // namespace
}  // namespace qestrel
