#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

class Score : public Pipeline {
 protected:
  static constexpr const char* kScore = "qestrel score --model estimator --precision fp32 ";

  void SetUp() override {
    Pipeline::SetUp();
    make_estimator();
  }
};

TEST_F(Score, EqualsThePapersEquationsInNumPyOnTheStoredWeights) {
  const auto expected = numbers(reference("score.py", "estimator/model qe/test.src qe/test.mt"));
  EXPECT_GT(std::ranges::max(expected) - std::ranges::min(expected), 0.01);
  EXPECT_THAT(numbers(succeed(std::string(kScore) + "--src qe/test.src --mt qe/test.mt")),
              testing::Pointwise(testing::DoubleNear(1e-5), expected));
}

TEST_F(Score, AMovedModelPipesAndResavedTextGiveTheSameScores) {
  const std::string expected = succeed(std::string(kScore) + "--src qe/test.src --mt qe/test.mt");
  succeed("mv estimator/model moved; rm -r estimator predictor shards; mv moved estimator");
  EXPECT_EQ(
      succeed(fmt::format(R"(sed 's/ \./.\r/' qe/test.src | {} --src - --mt <(gzip <qe/test.mt))", kScore)),
      expected);
}

TEST_F(Score, AnEmptySideKeepsItsLine) {
  write_file("src", "bab\n\n\nbab\n");
  write_file("mt", "\nkak\n \nkak\n");
  EXPECT_THAT(succeed(std::string(kScore) + "--src src --mt mt"),
              testing::MatchesRegex("1.000000\n1.000000\n0.000000\n0\\.[0-9]{6}\n"));
}

TEST_F(Score, TablesArchivesAndOtherEncodingsGiveTheSameScores) {
  const std::string expected = succeed(std::string(kScore) + "--src qe/test.src --mt qe/test.mt");
  succeed(
      "(echo 'MT;Source'; paste -d';' qe/test.mt qe/test.src) | iconv -f utf8 -t utf16 >sheet.csv; tar -czf "
      "qe.tgz qe;"
      "paste qe/test.mt qe/test.src >bare.tsv");
  for (const char* input : {"--src sheet.csv --encoding utf-16", "--src bare.tsv --columns 2 1",
                            "--src qe.tgz/qe/test.src --mt qe.tgz/qe/test.mt",
                            "--corpus bare.tsv --columns 2 1", "--corpus qe/test --langs src mt"}) {
    EXPECT_EQ(succeed(std::string(kScore) + input), expected) << input;
  }
  expect_refused(std::string(kScore) + "--src qe/test.src", {"--mt is required"});
}

TEST_F(Score, ANoisyCorpusIsScoredWholeAndItsScoresFilterIt) {
  succeed(
      "(cat corpus.en; printf 'gr\\xFCn\\n'; seq 5000 | xargs) >noisy.en; (cat corpus.de; seq 2) >noisy.de");
  const auto scores = numbers(succeed(std::string(kScore) + "--corpus noisy | tee scores"));
  ASSERT_EQ(scores.size(), 3002);
  EXPECT_EQ(scores[3000] + scores[3001], 2);
  succeed(fmt::format("qestrel shard --langs en de --corpus noisy --scores scores --max-score {} --out kept",
                      scores[0]));
  EXPECT_EQ(Json::parse(succeed("qestrel inspect kept --json"))["pairs"],
            std::ranges::count_if(scores, [&](double score) { return score <= scores[0]; }));
}

TEST_F(Score, BadInputIsRefusedBeforeAnyScoreIsWritten) {
  succeed("seq 9000 >src; seq 8999 >short; (seq 8999; seq 5000 | xargs) >long");
  expect_refused(std::string(kScore) + "--src src --mt short", {"short has 8,999 lines but src has 9,000"});
  expect_refused(std::string(kScore) + "--src src --mt <(cat short) --out scores", {"8,999 lines"});
  expect_refused(std::string(kScore) + "--src src --mt long", {"long, line 9000", "the limit is 4,096"});
  expect_refused("qestrel score --model predictor --src src --mt src", {"qestrel finetune"});
  succeed(
      R"(cp -r estimator/model huge; sed -i 's/"dim": 32/"dim": 16384/; s/"layers": 1/"layers": 256/' huge/config.json)");
  expect_refused("ulimit -d 2000000; qestrel score --model huge --src src --mt src --threads 1",
                 {"far more weights"});
  flip_bit("estimator/model/model.safetensors");
  expect_refused(std::string(kScore) + "--src src --mt src", {"model.safetensors is damaged"});
}

}  // namespace
}  // namespace qestrel
