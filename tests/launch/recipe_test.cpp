#include "tests/fixtures/recipe.h"

namespace qestrel {
namespace {

class Recipes : public WithRecipe {};

TEST_F(Recipes, RunsEveryStageAndThenSkipsWhatIsFinished) {
  const std::string table = succeed(mpirun(2) + recipe_command("run", "my run"));
  EXPECT_THAT(table, testing::MatchesRegex(" *Pearson[^\n]*\n[^\n]*test.scores\n[^\n]*from\n[^\n]*to\n"));
  EXPECT_THAT(numbers(succeed("qestrel score --model 'my run/final' --src 'my run/qe/test.src' --mt 'my "
                              "run/qe/test.mt' --device cpu")),
              testing::Pointwise(testing::DoubleNear(5e-3), numbers(read_file("my run/test.scores"))));
  const Finished again = shell(mpirun(2) + recipe_command("run", "my run"));
  EXPECT_EQ(again.out, table);
  EXPECT_THAT(again.err, testing::Not(testing::HasSubstr("Training")));
}

TEST_F(Recipes, HoldTheirDevAndTestSetsOutOfTheShardsUnasked) {
  const auto excluded = [](const std::string& out) {
    return Json::parse(succeed("qestrel inspect --json " + out + "/shards"))["corpora"][0]["excluded"]
        .get<int>();
  };
  succeed("sed -i '7,8d' recipe.ini; " + recipe_command("run", "guarded"));
  EXPECT_EQ(excluded("guarded"), std::stoi(succeed("cat guarded/qe/{dev,test}.src | wc -l")));
  const Finished open = shell("sed -i '6a held-out = none' recipe.ini; " + recipe_command("run", "open"));
  EXPECT_EQ(excluded("open"), 0);
  EXPECT_THAT(open.err,
              testing::ContainsRegex(" 0 of the [0-9]+ sources of open/qe/test.src occur among them"));
  // Finished shards stand, but not in silence.
  const Finished later = shell("sed -i 7d recipe.ini; " + recipe_command("run", "open"));
  EXPECT_EQ(later.status, 0);
  EXPECT_THAT(later.err, testing::HasSubstr("without holding out the sources of open/qe/test.src"));
}

TEST_F(Recipes, AMistakeInAnyStageIsFoundBeforeTheFirstBegins) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"17s/steps/stops/", "recipe.ini, line 17: finetune has no option \"stops\""},
      {"17s/3/three/", "recipe.ini, line 17: --steps takes a whole number"},
      {"14d", "recipe.ini, line 13: --init is required"},
      {"19s/estimator/later/", "recipe.ini, line 19: {later} is not the name of an earlier section"},
      {"23s/qe/data/", "recipe.ini, line 23: my data/test.hter does not exist"},
      {"22s/eval/evaluate/", "recipe.ini, line 22: there is no command"}};
  fs::rename("recipe.ini", "sound.ini");
  for (const auto& [edit, message] : faults) {
    succeed(fmt::format("sed '{}' sound.ini >recipe.ini", edit));
    expect_refused(recipe_command("run"), {message});
  }
}

TEST_F(Recipes, NoStageReplacesItsOwnInput) {
  succeed("seq 9 >mine; cp mine copy");
  for (const char* stage : {"translate.a]\nmodel = {predictor}\nsrc", "eval.a]\npred = copy\ngold",
                            "hter.a]\nmt = {test}\npe", "score.a]\nmodel = {estimator}\nmt = copy\nsrc"}) {
    write_file("more.ini", fmt::format("{}[{} = mine\nout = mine\n", read_file("recipe.ini"), stage));
    expect_refused("qestrel run more.ini --data 'my data'", {"mine would be overwritten"});
  }
  expect_refused("qestrel translate --model none --src mine --out ./mine", {"would be overwritten"});
  EXPECT_EQ(read_file("mine"), read_file("copy"));
}

TEST_F(Recipes, ScoresAreMadeAnewWhenAnyFileOfTheirInputChanges) {
  write_corpus("new", 5);
  write_corpus("older/new", 7);
  succeed(R"(printf '[score.new]\nmodel = {estimator}\ncorpus = new\n' >>recipe.ini; )" +
          recipe_command("run", "out"));
  EXPECT_THAT(shell(recipe_command("run", "out")).err, testing::HasSubstr("score.new has finished already"));
  succeed("mv older/* .; " + recipe_command("run", "out"));
  EXPECT_EQ(succeed("wc -l <out/new.scores"), "7\n");
}

TEST_F(Recipes, AHoldOutThatPretrainingWouldSeeIsRefused) {
  succeed("sed -i '16s/.*/hold-out = 20/; 6a post-edits = {qe}/train' recipe.ini");
  expect_refused(recipe_command("run"), {"post-edits that shard.shards pretrains on"});
}

}  // namespace
}  // namespace qestrel
