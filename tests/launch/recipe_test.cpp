#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

class Recipe : public Pipeline {
 protected:
  static constexpr const char* kRun = "qestrel run recipe.ini --data 'my data' --out 'my run' --device cpu";

  void SetUp() override {
    Pipeline::SetUp();
    write_corpus("my data/corpus", 1000);
    write_file("recipe.ini", R"([synthesize.qe]
langs = en de
corpus = {data}/corpus
[shard.shards]
langs = en de
corpus = {data}/corpus
exclude = {qe}/dev.src  # A comment
  {qe}/test.src
[pretrain.predictor]
shards = {shards}
preset = tiny
steps = 3
[finetune.estimator]
init = {predictor}
train = {qe}/train
dev = {qe}/dev
steps = 3
[score.test]
model = {estimator}
src = {qe}/test.src
mt = {qe}/test.mt
[eval.test]
gold = {qe}/test.hter
pred = {test}
)");
  }
};

TEST_F(Recipe, RunsEveryStageAndThenSkipsWhatIsFinished) {
  const std::string table = succeed(mpirun(2) + kRun);
  EXPECT_THAT(table, testing::MatchesRegex(" *Pearson[^\n]*\n[^\n]*test.scores\n"));
  EXPECT_THAT(numbers(succeed("qestrel score --model 'my run/final' --src 'my run/qe/test.src' --mt 'my "
                              "run/qe/test.mt' --device cpu")),
              testing::Pointwise(testing::DoubleNear(5e-3), numbers(read_file("my run/test.scores"))));
  const Finished again = shell(mpirun(2) + kRun);
  EXPECT_EQ(again.out, table);
  EXPECT_THAT(again.err, testing::Not(testing::HasSubstr("Training")));
}

TEST_F(Recipe, AMistakeInAnyStageIsFoundBeforeTheFirstBegins) {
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
    expect_refused(kRun, {message});
  }
}

}  // namespace
}  // namespace qestrel
