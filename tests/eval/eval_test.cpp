#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "eval/metrics.h"
#include "support/hash.h"
#include "support/lines.h"
#include "support/text.h"
#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

class Eval : public Pipeline {
 protected:
  static Json eval(const std::string& gold, const std::string& predicted, const std::string& flags = "") {
    return Json::parse(
        succeed(fmt::format("qestrel eval --json --gold '{}' --pred '{}' {}", gold, predicted, flags)));
  }
};

TEST_F(Eval, MatchesSciPyAndTheDefinitionOfDeltaAvg) {
  for (const uint64_t segments : {4, 5, 97, 600}) {
    std::string gold;
    std::string predicted;
    for (uint64_t i = 0; i < segments; ++i) {  // With many ties
      gold += fmt::format("{}\n", double(mix(1, i) % 10) / 10);
      predicted += fmt::format("{}\n", double(mix(1, i) % 10 + mix(2, i) % 20) / 30);
    }
    write_file("gold", gold);
    write_file("predicted", predicted);
    const Json actual = eval("gold", "predicted");
    const Json expected = Json::parse(reference("metrics.py", "gold predicted"));
    for (const char* name : {"pearson", "spearman", "mae", "rmse", "delta_avg"}) {
      EXPECT_NEAR(actual[name].get<double>(), expected[name].get<double>(), 1e-10)
          << name << " of " << segments;
    }
  }
}

// The official submissions and their figures are not ours to ship. docs/development.md gives the layout.
TEST_F(Eval, ReproducesTheOfficialValues) {
  const char* data = std::getenv("QESTREL_DATA");
  if (data == nullptr) GTEST_SKIP() << "QESTREL_DATA does not name a folder with oracle/EXPECTED.tsv";
  LineReader table(fs::path(data) / "oracle/EXPECTED.tsv");
  for (table.next(); table.next();) {
    const auto row = split(table.text(), "\t");
    const std::string_view metric = split(row[2], "_").front();
    const Json figures =
        eval(fs::path(data) / row[1], fs::path(data) / row[0], row[0].ends_with(".csv") ? "--wmt15" : "");
    const double scale = metric == "mae" || metric == "rmse" ? 100 : 1;
    const double actual = scale * figures[metric == "deltaavg" ? "delta_avg" : metric].get<double>();
    EXPECT_EQ(fmt::format("{:.6f}", actual), row[3] == "-" ? row[5] : row[3]) << table.line();
  }
  EXPECT_GT(table.number(), 20);
}

TEST_F(Eval, EveryFormOfAScoreFileGivesTheSameFigures) {
  write_file("gold", "0.1\n0.5\n0\n0.9\n");
  write_file("plain", "0.2\n0.4\n0.3\n0.7\n");
  const std::string expected = succeed("qestrel eval --gold gold --pred plain");
  for (const char* saved :
       {"\xEF\xBB\xBF 0.2 \r\n0.4\r\n0.3\r\n0.7", "0,2\n0,4\n3e-1\n+.7\n\n\n",
        "my system\t4\t0.7\t4\nmy system\t1\t0.2\t1\nmy system\t3\t0.3\t2\nmy system\t2\t0.4\t3\n",
        "Our scores\n\nSegment;Score\n2;0,4\n1;0,2\n;\n3;0,3\n4;0,7\n", "score\n0,2\n0,4\n0,3\n0,7\n"}) {
    write_file("plain", saved);
    EXPECT_EQ(succeed("qestrel eval --gold gold --pred plain"), expected) << saved;
  }
}

TEST_F(Eval, BareScoresFollowATablesRowsAndNumberedOnesItsSegments) {
  write_file("gold.csv", "segment,mine\n3,0.9\n1,0.1\n2,0.4\n");
  write_file("bare", "0.9\n0.1\n0.4\n");
  write_file("wmt", "s\t2\t0.4\t0\ns\t3\t0.9\t0\ns\t1\t0.1\t0\n");
  for (const char* predictions : {"bare", "wmt"})
    EXPECT_EQ(eval("gold.csv", predictions, "--columns mine")["mae"], 0);
}

TEST_F(Eval, ConstantPredictionsHaveNoCorrelation) {
  write_file("gold", "0.1\n0.5\n0\n0.9\n");
  write_file("constant", "0.1\n0.1\n0.1\n0.1\n");
  const Json figures = eval("gold", "constant");
  for (const char* name : {"pearson", "spearman", "delta_avg"})
    EXPECT_TRUE(figures.at(name).is_null()) << name;
  EXPECT_NEAR(figures["mae"].get<double>(), 0.325, 1e-12);
}

TEST_F(Eval, BadScoresAreRefusedWithTheirLine) {
  write_file("gold", "0.1\n0.5\n0\n");
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"0.1\n0.2\n", "bad has 2 scores but gold has 3"},
      {"0.1\nnan\n0.3\n", "bad, line 2: \"nan\" is not a number"},
      {"0.1\n\n0.3\n", "bad, line 2: the line is empty"},
      {"s\t1\t0.1\t1\ns\t1\t0.2\t2\ns\t3\t0.3\t3\n", "bad, line 2: segment 1 is there twice"},
      {"", "bad holds no scores"}};
  for (const auto& [content, message] : faults) {
    write_file("bad", content);
    expect_refused("qestrel eval --gold gold --pred gold bad", {message});
  }
}

RC_GTEST_PROP(Metrics, CorrelationsIgnoreTheScaleAndFollowTheSign, ()) {
  const auto values = rc::gen::container<std::vector<double>>(
      *rc::gen::inRange(4, 60), rc::gen::cast<double>(rc::gen::inRange(0, 1000)));
  const Scores gold = {*values};
  const Scores predicted = {*values};
  Scores reversed;
  for (const double value : predicted.values) reversed.values.push_back(1e6 - 3 * value);
  const Metrics plain = evaluate(gold, predicted);
  const Metrics other = evaluate(gold, reversed);
  RC_ASSERT(std::abs(plain.pearson.value_or(0) + other.pearson.value_or(0)) < 1e-9);
  RC_ASSERT(std::abs(plain.spearman.value_or(0) + other.spearman.value_or(0)) < 1e-9);
  RC_ASSERT(plain.mae <= plain.rmse + 1e-9);
}

}  // namespace
}  // namespace qestrel
