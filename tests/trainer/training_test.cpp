#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class Training : public Pipeline {
 protected:
  static Json figures_on(const std::string& set, const std::string& model = "estimator") {
    return Json::parse(
        succeed(fmt::format("qestrel score --model {1} --src {0}.src --mt {0}.mt --device cpu | qestrel eval "
                            "--json --gold {0}.hter --pred -",
                            set, model)));
  }
};

TEST_F(Training, BothStagesLearnAndTheModelIsTheBestOnDev) {
  make_predictor(1200);
  const Json last = log("predictor").back();
  EXPECT_LT(last["dev_loss"], 1.5);  // Guessing one of the 30 words costs 3.4

  succeed(std::string(kFinetune) + "--steps 600 --validate-every 50 --schedule inverse-sqrt --out estimator");
  double best = -1;
  for (const Json& line : log("estimator")) best = std::max(best, line["dev_pearson"].get<double>());
  EXPECT_NEAR(figures_on("qe/dev")["pearson"].get<double>(), best, 0.003);  // It may be scored in int8
  fs::remove("estimator/model/int8.json");
  EXPECT_NEAR(figures_on("qe/dev")["pearson"].get<double>(), best, 1e-4);
  EXPECT_GT(figures_on("qe/test")["pearson"], 0.7);
}

TEST_F(Training, PassesOfFixedShapesAndDirectionsOnTheirOwnThreadsMakeTheSameUpdate) {
  make_shards();
  for (const std::string model : {"bidirectional", "translator"}) {
    const std::string command =
        std::string(kPretrain) + "--precision fp32 --steps 20 --log-every 1 --model " + model;
    succeed(command + " --threads 1 --out plain");
    succeed(command + " --threads 2 --graphs on --out replayed");
    expect_same_log("plain", "replayed", 1e-4);
    succeed("rm -r plain replayed");
  }
}

TEST_F(Training, AnEpochConsumesEveryTokenOnce) {
  make_shards();
  succeed(std::string(kPretrain) + "--epochs 2 --out run");
  EXPECT_EQ(log("run").back()["tokens"],
            2 * Json::parse(succeed("qestrel inspect shards --json"))["tokens"].get<int>());
}

TEST_F(Training, LabelsAreLearnedOnTheUsersOwnScale) {
  make_predictor();
  succeed(std::string(kFinetune) + "--steps 100 --out unit");
  const double unit_error = figures_on("qe/test", "unit")["mae"];
  succeed(R"(for set in qe/*.hter; do awk '{ print 100 - 100 * $1 }' $set | tr . , >new; mv new $set; done)");
  succeed(std::string(kFinetune) + "--steps 100 --higher-is-better --out estimator");
  EXPECT_NEAR(figures_on("qe/test")["mae"].get<double>(), 100 * unit_error, 25 * unit_error);
  EXPECT_EQ(succeed("qestrel score --model estimator --src <(echo) --mt <(echo)"), "100.000000\n");
}

TEST_F(Training, BadQeDataIsRefusedWithItsLine) {
  make_predictor();
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"sed -i '5s/.*/n.a./' qe/train.hter", "qe/train.hter, line 5: \"n.a.\" is not a number"},
      {"sed -i '6s/.*//' qe/dev.hter", "qe/dev.hter, line 6: the line is empty"},
      {"sed -i 3d qe/train.mt", "qe/train.mt has"},
      {"sed -i '9s/$/ OK/' qe/train.tags", "qe/train.tags, line 9"},
      {"sed -i 's/.*/0.5/' qe/train.hter", "every training label is 0.5"},
      {"rm qe/dev.src", "qe/dev.src does not exist"}};
  fs::rename("qe", "sound");
  for (const auto& [damage, message] : faults) {
    succeed("rm -rf qe; cp -r sound qe; " + damage);
    expect_refused(std::string(kFinetune) + "--tag-weight 1 --out run", {message});
  }
}

TEST_F(Training, ATerminalGetsABarAndAFileGetsLines) {
  make_shards();
  const std::string command = std::string(kPretrain) + "--steps 200 --log-every 50 --out ";
  const std::string logged = shell(command + "logged").err;
  EXPECT_THAT(logged, testing::ContainsRegex("step 50/200 .* loss .* tokens/s .* left\n"));
  EXPECT_THAT(logged, testing::Not(HasSubstr("\r")));
  const std::string shown =
      succeed("python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' " + command + "shown");
  EXPECT_THAT(shown, testing::ContainsRegex("\\[[#.]+\\] [0-9]+/200 +[0-9:]+ left"));
  EXPECT_THAT(shown, testing::Not(HasSubstr("step 50/200")));
}

}  // namespace
}  // namespace qestrel
