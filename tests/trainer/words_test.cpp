#include "support/text.h"
#include "tests/fixtures/systems.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class WordLevel : public Systems {
 protected:
  static constexpr const char* kScore =
      "qestrel score --precision fp32 --threads 1 --src qe/test.src --mt qe/test.mt ";

  // Words that start with k, and source words that start with b, are BAD, and so is the gap after an l word.
  static void tag_by_rule() {
    succeed(R"(for set in train dev test; do
      sed -E 's/\S+/& ok/g; s/^/ok /; s/\bl\S+ ok/ok BAD/g; s/\bk\S+/BAD/g; s/\b[m-r]\S+/ok/g; s/\./ok/' qe/$set.pe >qe/$set.tags
      sed -E 's/\bb\S+/BAD/g; s/\b[c-h]\S+/OK/g; s/\./OK/' qe/$set.src >qe/$set.source_tags; cp qe/$set.{pe,mt}; done)");
  }

  static Json figures(const std::string& gold, const std::string& predicted) {
    return Json::parse(
        succeed(fmt::format("qestrel eval --json --resamples 0 --gold {} --pred {}", gold, predicted)));
  }

  static std::vector<Json> json_lines(const std::string& command) {
    const std::string text = succeed(command);
    std::vector<Json> lines;
    for (const auto line : split(text, "\n")) lines.push_back(Json::parse(line));
    return lines;
  }
};

TEST_F(WordLevel, BothModelsAndTheirEnsembleLearnTagsForWordsGapsAndSourceWords) {
  make_inputs();
  tag_by_rule();
  succeed(std::string(kPretrain) + "--steps 10 --threads 1 --out predictor");
  for (const char* init : {"predictor", "bert"})
    succeed(fmt::format("{0} --init {1} --tag-weight 3 --rate 0.02 --steps 600 --out of-{1}", kTune, init));
  succeed("qestrel ensemble --model of-predictor of-bert --dev qe/train --threads 1 --out both");
  for (const char* model : {"of-predictor", "of-bert", "both"}) {
    SCOPED_TRACE(model);
    succeed(fmt::format("{} --model {} --tags tags --source-tags source", kScore, model));
    const Json words = figures("qe/test.tags", "tags");
    EXPECT_GT(words["f1_mult"], 0.8);
    // The random BERT is slow to carry a word's first letter to its end. Guessing gives about 0.15.
    EXPECT_GT(words["gap_f1_mult"], model == std::string("of-bert") ? 0.35 : 0.8);
    EXPECT_GT(figures("qe/test.source_tags", "source")["f1_mult"], 0.8);
  }
  succeed(mpirun(2) + kScore + "--model both --tags by-two");
  EXPECT_EQ(read_file("by-two"), read_file("tags"));
}

TEST_F(WordLevel, PostEditsAloneTrainTheModelThatTheirLabelsWould) {
  make_predictor();
  succeed(
      "mkdir pe; cp qe/*.{src,mt,pe} pe; "
      "(echo 'Source,MT,Post-edit'; paste -d, qe/train.{src,mt,pe}) >train.csv");
  EXPECT_EQ(succeed("qestrel hter --mt qe/dev.mt --pe qe/dev.pe --tags -"),
            read_file("qe/dev.tags") + read_file("qe/dev.hter"));
  const std::string tune = "qestrel finetune --init predictor --steps 3 --threads 1 ";
  succeed(tune + "--train qe/train --dev qe/dev --out given");
  for (const char* set : {"pe/train", "train.csv"}) {
    EXPECT_THAT(
        succeed(fmt::format("rm -rf derived; {} --train {} --dev pe/dev --out derived 2>&1", tune, set)),
        HasSubstr("HTER against their post-edits"));
    EXPECT_TRUE(weights("derived") == weights("given")) << set;
    EXPECT_EQ(read_file("derived/model/calibration.json"), read_file("given/model/calibration.json"));
  }
  succeed("echo 'a,b,' >>train.csv");
  expect_refused(tune + "--train train.csv --dev pe/dev --out run", {"the post-edit is empty"});
  expect_refused(tune + "--train pe/train --dev pe/dev --higher-is-better --out run",
                 {"--higher-is-better is wrong"});
}

TEST_F(WordLevel, EveryFormOfOutputSaysTheSame) {
  make_estimator();
  write_file("qe/test.src", read_file("qe/test.src") + "bab\nbab\n\n");
  write_file("qe/test.mt", read_file("qe/test.mt") + " ü😀  \u200B a\033[2J\n\nkak\n");
  const std::string score = std::string(kScore) + "--model estimator ";
  const std::vector<Json> lines =
      json_lines(score + "--json --triage 0.9 --error-rate 0.3 --tags tags | tee json");
  const std::vector<double> bare = numbers(succeed(score));
  const std::string table = succeed(score + "--interval 0.9 --triage 0.9 --error-rate 0.3");
  ASSERT_EQ(lines.size(), bare.size());
  for (size_t i = 0; const std::string_view row : split(table, "\n")) {
    const Json& line = lines[i];
    EXPECT_EQ(row, fmt::format("{:.6f}\t{:.6f}\t{:.6f}\t{}", bare[i++], line["interval"][0].get<double>(),
                               line["interval"][1].get<double>(), line["review"] ? "review" : "pass"));
  }
  EXPECT_EQ(figures("tags", "json")["f1_mult"], 1);

  const Json& odd = lines[lines.size() - 3];
  const auto span = [](const Json& item) { return std::pair<int, int>(item["start"], item["end"]); };
  EXPECT_EQ(odd["words"][0]["text"], "ü😀");
  EXPECT_EQ(span(odd["words"][0]), std::pair(1, 3));
  EXPECT_EQ(span(odd["gaps"][1]), std::pair(3, 5));
  EXPECT_EQ(span(odd["words"][2]), std::pair(7, 12));
  EXPECT_THAT(read_file("tags"), testing::EndsWith("\nBAD\nOK BAD OK\n"));

  const std::string plain = succeed(score + "--show");
  EXPECT_THAT(plain, testing::AllOf(testing::EndsWith("1.000000\t[+]\n1.000000\t[kak]\n"),
                                    testing::Not(HasSubstr("\033"))));
  for (size_t i = 0; const std::string_view row : split(plain, "\n")) {
    const auto is_likely = [](const Json& gap) { return gap["tag"] == "BAD" && gap["probability"] >= 0.5; };
    EXPECT_EQ(std::ranges::count(split(row.substr(row.find('\t') + 1)), "[+]"),
              std::ranges::count_if(lines[i++]["gaps"], is_likely));
  }
  EXPECT_THAT(
      succeed("env -u NO_COLOR python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' " + score +
              "--tags tags"),
      testing::AllOf(HasSubstr("1.000000\t\033[1;31mkak\033[0m"), testing::Not(HasSubstr("\033[2J"))));
}

TEST_F(WordLevel, IntervalsCoverTheTestSetAndWhatAModelLacksIsRefused) {
  make_estimator();
  const std::string score = kScore;
  succeed(score + "--model estimator --json --interval 0.8 --out json");
  EXPECT_NEAR(figures("qe/test.hter", "json")["coverage"], 0.8, 0.12);
  expect_refused(score + "--model estimator --source-tags tags", {"has not learned tags for source_words"});
  expect_refused(score + "--model estimator --triage 30", {"scale of labels, 0 to 1"});
  expect_refused(score + "--model estimator --tags qe/test.mt", {"would be overwritten"});
  expect_refused(score + "--model estimator/checkpoints/step-*20 --tags tags",
                 {"not calibrated", "qestrel ensemble"});
  succeed(std::string(kFinetune) + "--tag-weight 0 --steps 1 --out untagged");
  expect_refused(score + "--model untagged --tags tags", {"has not learned tags for words"});
  succeed(std::string(kTune) + "--init untagged --steps 1 --out retagged; " + score +
          "--model retagged --tags tags");
  succeed("sed -i '0,/ 0\\./s// 1./' estimator/model/calibration.json");
  expect_refused(score + "--model estimator --json", {"calibration.json is damaged"});
}

TEST_F(WordLevel, LabelsThatWouldMisleadAreRefusedInFilesAsInTables) {
  make_predictor();
  succeed(
      R"(mkdir pe; cp qe/dev.{src,mt,pe} pe; for side in src mt; do cp qe/train.$side percent.$side; cp qe/dev.$side blank.$side; done
    awk '{ print 100 * $1 }' qe/train.hter >percent.hter; sed '3s/.*//' qe/dev.pe >blank.pe
    (echo 'src,mt,z_mean'; paste -d, qe/dev.{src,mt,hter}) >z.csv)");
  const std::string tune = "qestrel finetune --init predictor --steps 1 --out run --train ";
  expect_refused(tune + "percent --dev pe/dev", {"pe/dev has no labels but HTER", "0 to 100"});
  expect_refused(tune + "z.csv --dev pe/dev", {"pe/dev has no labels but HTER"});
  expect_refused(tune + "qe/train --dev z.csv", {"z.csv measures quality"});
  expect_refused(tune + "qe/train --dev blank", {"blank.pe, line 3: the post-edit is empty"});
}

TEST_F(WordLevel, AnEnsembleMayScoreByTheShareOfBadWords) {
  make_estimator();
  // Labels that are just what the tags say, so all weight must go there.
  std::string shares;
  for (const Json& line : json_lines(std::string(kScore) + "--model estimator --json")) {
    double sum = 0;
    for (const Json& word : line["words"]) sum += word["probability"].get<double>();
    shares += fmt::format("{}\n", sum / double(line["words"].size()));
  }
  write_file("qe/test.hter", shares);
  succeed("qestrel ensemble --model estimator --dev qe/test --tag-scores --precision fp32 --out by-tags");
  EXPECT_THAT(scores("by-tags"), testing::Pointwise(testing::DoubleNear(1e-4), numbers(shares)));
  EXPECT_THAT(scores("estimator"),
              testing::Not(testing::Pointwise(testing::DoubleNear(1e-2), numbers(shares))));
}

}  // namespace
}  // namespace qestrel
