#include "eval/ensemble_weights.h"
#include "eval/metrics.h"
#include "support/hash.h"
#include "tests/fixtures/systems.h"

namespace qestrel {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using Vector = std::vector<double>;

Vector mixed(const std::vector<Vector>& members, const Vector& weights) {
  Vector sum(members[0].size());
  for (size_t i = 0; i < sum.size(); ++i) {
    for (size_t member = 0; member < members.size(); ++member) sum[i] += weights[member] * members[member][i];
  }
  return sum;
}

double pearson(const Vector& a, const Vector& b) { return evaluate({a}, {b}).pearson.value_or(-1); }

TEST(EnsembleWeights, BeatEveryPointOfAGridAndGiveNothingToAUselessMember) {
  std::vector<Vector> noise(4, Vector(200));
  for (uint64_t draws = 0; Vector& values : noise) {
    for (double& value : values) value = double(mix(1, draws++) % 1000) / 1000;
  }
  const Vector& gold = noise[0];
  const std::vector<Vector> members = {mixed(noise, {1, 1, 0, 0}), mixed(noise, {2, 1, 2, 0}),
                                       mixed(noise, {1, 0, 0, 3})};
  const Vector weights = ensemble_weights(members, gold);
  EXPECT_NEAR(weights[0] + weights[1] + weights[2], 1, 1e-12);
  const double best = pearson(gold, mixed(members, weights));
  for (int a = 0; a <= 50; ++a) {
    for (int b = 0; a + b <= 50; ++b)
      EXPECT_LE(pearson(gold, mixed(members, {a / 50.0, b / 50.0, (50 - a - b) / 50.0})), best + 1e-12);
  }
  const Vector reversed = mixed(noise, {-1, 0, 0, 0});
  EXPECT_THAT(ensemble_weights({reversed, members[0], Vector(200, 0.3)}, gold), ElementsAre(0, 1, 0));
  EXPECT_THAT(ensemble_weights({reversed}, gold), ElementsAre(0));
}

class Ensemble : public Systems {};

TEST_F(Ensemble, ARecipeOfEverySystemEndsWithAModelThatStandsAlone) {
  make_inputs();
  std::string recipe;
  for (const char* model : {"bidirectional", "rnn", "translator"}) {
    recipe += fmt::format(
        "[pretrain.{0}]\nmodel = {0}\nshards = shards\npreset = tiny\ndim = 32\nff = 32\nbatch-tokens = "
        "400\nwarmup = 10\nsteps = 60\n",
        model);
  }
  for (const char* system :
       {"a]\ninit = {bidirectional}", "b]\ninit = {rnn}", "c]\ninit = bert\ntranslator = {translator}"}) {
    recipe += fmt::format(
        "[finetune.{}\ntrain = qe/train\ndev = qe/dev\nbatch-tokens = 400\nwarmup = 10\nsteps = 40\n",
        system);
  }
  write_file("recipe.ini", recipe +
                               "[ensemble.all]\nmodel = {a} {b} {c}\ndev = qe/dev\n[translate.test]\nmodel = "
                               "{translator}\nsrc = qe/test.src\n");
  const std::string command = "qestrel run recipe.ini --out out --precision fp32 --threads 1";
  succeed(command);
  EXPECT_EQ(succeed("wc -l <out/test.txt"), succeed("wc -l <qe/test.src"));
  EXPECT_THAT(shell(command).err, HasSubstr("ensemble.all has finished already"));

  const std::vector<Vector> members = {scores("out/a", "qe/dev"), scores("out/b", "qe/dev"),
                                       scores("out/c", "qe/dev")};
  const Vector gold = numbers(read_file("qe/dev.hter"));
  succeed("cp -rL out/final moved; rm -r out bert shards");
  const Vector together = scores("moved", "qe/dev");
  EXPECT_THAT(together,
              testing::Pointwise(DoubleNear(1e-4), mixed(members, ensemble_weights(members, gold))));
  for (const Vector& member : members) EXPECT_GE(pearson(gold, together), pearson(gold, member) - 1e-4);
  EXPECT_EQ(Json::parse(succeed("qestrel inspect moved --json"))["architecture"], "ensemble");
}

TEST_F(Ensemble, MembersThatDoNotFitAreRefused) {
  make_estimator();
  succeed(
      "mkdir percent; for set in train dev; do cp qe/$set.{src,mt} percent; awk '{print 100 * $1}' "
      "qe/$set.hter >percent/$set.hter; done");
  succeed(
      "qestrel finetune --init predictor --train percent/train --dev percent/dev --steps 1 --out hundred");
  succeed(std::string(kFinetune) + "--higher-is-better --steps 1 --out reversed");
  succeed(R"(cp -r estimator/model spanish; sed -i 's/"de"/"es"/' spanish/config.json)");
  const std::string command = "qestrel ensemble --dev qe/dev --out both --model estimator ";
  expect_refused(command + "hundred", {"from 0 to 1,", "need one scale"});
  expect_refused(command + "reversed", {"higher is better"});
  expect_refused(command + "spanish", {"en-de", "en-es"});
  expect_refused(command + "predictor", {"pretrained only"});
  succeed(command);
  expect_refused(command + "estimator", {"the checksums of --model"});
  expect_refused(std::string(kTune) + "--init both --out run", {"an ensemble"});
  expect_refused(std::string(kFinetune) + "--translator estimator --out run", {"needs a BERT"});
}

}  // namespace
}  // namespace qestrel
