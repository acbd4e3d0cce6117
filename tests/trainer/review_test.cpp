#include "support/text.h"
#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class Review : public Pipeline {
 protected:
  static constexpr const char* kScore = "qestrel score --model estimator --precision fp32 --threads 1 ";

  void SetUp() override {
    Pipeline::SetUp();
    make_predictor();
    succeed("rm -r qe; qestrel synthesize --langs en de --corpus corpus --errors none words:4 --out qe");
    succeed(std::string(kFinetune) + "--steps 20 --out estimator");
  }

  static Json rows_of(const std::string& file) {
    return Json::parse(succeed(fmt::format(
        R"py(python3 -c 'import csv, json; print(json.dumps(list(csv.DictReader(open("{}", encoding="utf-8-sig")))))')py",
        file)));
  }
};

TEST_F(Review, TheListHasEachRowsLineAndTextWorstFirstAndNoFormula) {
  succeed(
      R"((printf 'Title\n\nSource;MT\n'; paste -d';' qe/test.{src,mt}; printf ';\n=1+1;"a ""b"", ü"\n') >sheet.csv)");
  const std::vector<double> scores =
      numbers(succeed(std::string(kScore) + "--src sheet.csv --review list.csv"));
  const Json rows = rows_of("list.csv");
  ASSERT_EQ(rows.size(), scores.size());
  const std::string sheet = read_file("sheet.csv");
  double worst = 1;
  for (const Json& row : rows) {
    const double score = std::stod(row["score"].get<std::string>());
    EXPECT_LE(score, std::exchange(worst, score));
    const size_t line = std::stoul(row["line"].get<std::string>());
    if (line == scores.size() + 4) {
      EXPECT_EQ(row["source"], "'=1+1");
      EXPECT_EQ(row["translation"], "a \"b\", ü");
      continue;
    }
    EXPECT_EQ(score, scores.at(line - 4));
    EXPECT_EQ(split(sheet, "\n").at(line - 2),
              fmt::format("{};{}", row["source"].get<std::string>(), row["translation"].get<std::string>()));
  }
}

TEST_F(Review, TriageNeverPassesWhatIsPlainlyUntranslatedCutOffOrOfOtherNumbers) {
  // An empty translation has the worst score. With one in dev, --triage 1 holds nothing back for its score.
  succeed(
      "echo baba >>qe/train.src; echo >>qe/train.mt; echo 1 >>qe/train.hter; rm qe/train.{tags,pe};"
      "mv estimator first; qestrel ensemble --model first --dev qe/train --out estimator");
  const std::string source = "baba cefa diga foha guba haca befa ciga doha 12 3.\n";
  const std::string good = "kaka lena mipa nora puka rala kena lipa mora 03 12.\n";
  write_file("src", source + source + source + source + source);
  write_file("mt", good + source + "kaka\n" + good.substr(0, 45) + good +
                       "kaka lena mipa nora puka rala kena lipa mora 3 21 4.\n");
  EXPECT_EQ(succeed(std::string(kScore) + "--src src --mt mt --triage 1 --review list.csv | cut -f2 | xargs"),
            "pass review review review review\n");
  EXPECT_EQ(succeed("tail -n +2 list.csv | sort | sed 's/.*,//'"),
            "untranslated\ntoo short\ntoo long\nother numbers\n");
}

TEST_F(Review, ACorpusGetsTheTagsAndOffsetsOfItsTextAsWritten) {
  write_file("raw.en", "baba, cefa (\"diga\").\n");
  write_file("raw.de", "Kaka,  lena („mipa“).\n");
  EXPECT_EQ(succeed(std::string(kScore) + "--json --corpus raw"),
            succeed(std::string(kScore) + "--json --src raw.en --mt raw.de"));
  expect_refused(std::string(kScore) + "--corpus raw --out raw.de", {"raw.de would be overwritten"});
  expect_refused(std::string(kScore) + "--corpus raw --error-rate 0.2", {"--error-rate needs --triage"});
}

TEST_F(Review, ASubmissionHasWmtsColumnsAndRanksTheBestFirst) {
  succeed(std::string(kScore) + "--src qe/test.src --mt qe/test.mt --submission OURS_1.txt --out bare");
  EXPECT_EQ(succeed("cut -f3 OURS_1.txt"), read_file("bare"));
  EXPECT_EQ(succeed("cut -f1,2 OURS_1.txt"), succeed(R"(seq -f $'OURS_1\t%g' $(wc -l <bare))"));
  EXPECT_EQ(succeed("sort -k4n OURS_1.txt | cut -f3,4"),
            succeed(R"(sort -n bare | awk '{ print $1 "\t" NR }')"));
  EXPECT_THAT(succeed("qestrel eval --wmt15 --gold qe/test.hter --pred OURS_1.txt"), HasSubstr("OURS_1"));
}

}  // namespace
}  // namespace qestrel
