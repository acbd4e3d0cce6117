#include <map>

#include "support/hash.h"
#include "support/tags.h"
#include "support/text.h"
#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class Comparing : public Pipeline {
 protected:
  static constexpr const char* kHostile =
      R"(<script>alert(1)</script> "><img/src=x/onerror=alert(2)> &amp; {})";

  // 300 segments: gold, first and second, each as scores and .tags, and mt.
  void SetUp() override {
    Pipeline::SetUp();
    std::map<std::string, std::string> files;
    uint64_t draws = 0;
    const auto below = [&](uint64_t limit) { return mix(1, draws++) % limit; };
    for (int i = 0; i < 300; ++i) {
      const double label = double(below(20)) / 20;
      const size_t words = 4 + below(12);
      Tags gold(2 * words + 1);
      for (int8_t& tag : gold) tag = int8_t(below(4) == 0);
      for (const auto& [name, noise] : {std::pair{"gold", 0}, {"first", 10}, {"second", 11}}) {
        files[name] += fmt::format("{}\n", label + noise * (double(below(100)) - 50) / 1000);
        Tags tags = gold;
        for (int8_t& tag : tags) tag = int8_t(tag != int(int(below(50)) < noise));
        files[name + std::string(".tags")] += tags_line(tags) + '\n';
      }
      files["mt"] += kHostile;
      for (size_t word = 4; word < words; ++word) files["mt"] += " Wört";
      files["mt"] += '\n';
    }
    for (const auto& [name, content] : files) write_file(name, content);
  }

  static Json first_line(const std::string& arguments) {
    return Json::parse(succeed("qestrel eval --json " + arguments + " | sed -n 1p"));
  }
};

TEST_F(Comparing, IntervalsAndPValuesAgreeWithSciPy) {
  const Json actual = first_line("--gold gold --pred first second first --resamples 4000");
  const Json expected = Json::parse(reference("significance.py", "gold first second"));
  for (const auto& [name, ends] : expected["intervals"].items()) {
    const double width = ends[1].get<double>() - ends[0].get<double>();
    for (const int end : {0, 1}) EXPECT_NEAR(actual["intervals"][name][end], ends[end], width / 12) << name;
  }
  for (const auto& [name, p] : expected["p_values"].items())
    EXPECT_NEAR(actual["against"][0]["p_values"][name], p, name == "mae" ? 0.04 : 1e-9) << name;
  for (const Json& p : actual["against"][1]["p_values"]) EXPECT_EQ(p, 1);
}

TEST_F(Comparing, TagsAreScoredByTheDefinitionsWithGapsApart) {
  const Json actual = first_line("--gold gold.tags --pred first.tags");
  const Json expected = Json::parse(reference("tag_metrics.py", "gold.tags first.tags"));
  for (const auto& [name, value] : expected.items()) EXPECT_NEAR(actual[name], value, 1e-12) << name;
  succeed(
      R"(for f in gold first; do sed -E 's/^\S+ //; s/(\S+) \S+/\1/g; s/OK/0/g; s/BAD/1/g; s/$/\r/' $f.tags >$f.words; done)");
  for (const char* files : {"gold.words --pred first.tags", "gold.tags --pred <(cat first.words; echo)",
                            "gold.words --pred first.words", "gold.words --pred first.words --mt mt"}) {
    const Json words = first_line(std::string("--resamples 0 --gold ") + files);
    EXPECT_EQ(words["f1_mult"], actual["f1_mult"]) << files;
    EXPECT_FALSE(words.contains("gap_mcc")) << files;
  }
}

TEST_F(Comparing, FilesThatDoNotFitAreRefused) {
  succeed("sed '7s/$/ OK/' first.tags >extra; sed '$d' first.tags >short; sed '9s/OK/FINE/' first.tags >odd");
  const std::string eval = "qestrel eval --html page --gold ";
  expect_refused(eval + "gold.tags --pred extra", {"extra, line 7"});
  expect_refused(eval + "gold.tags --pred short", {"short has 299 lines", "300 segments"});
  expect_refused(eval + "gold.tags --pred odd", {"odd, line 9", "FINE"});
  expect_refused(eval + "gold.tags --pred first", {"first holds no word tags"});
  expect_refused(eval + "gold --pred first.tags", {"holds word tags"});
  expect_refused(eval + "gold --pred first --mt short", {"short has 299 lines"});
  expect_refused(eval + "gold --pred first --run .", {"not a run"});
}

TEST_F(Comparing, ABrowserDrawsTheReportAndShowsUsersTextAsText) {
  if (shell("command -v chromium").status != 0) GTEST_SKIP() << "chromium is not installed";
  write_file("<u>run/log.jsonl", R"({"step":1,"loss":0.5,"tag_loss":1}
{"step":2,"loss":null,"dev_pearson":0.3}
{"step":3,"loss":0.2}
{"st)");
  succeed(
      "cp second '<s>b'; qestrel eval --gold gold --gold-tags gold.tags --pred first '<s>b' --src mt --mt mt "
      "--run '<u>run' --html page.html");
  const Json page = Json::parse(reference("browse.py", "page.html"));
  for (const char* name : {"script", "img", "s", "u", "link"})
    EXPECT_THAT(page["elements"], testing::Not(testing::Contains(name)));
  for (const char* text :
       {kHostile, "<s>b", "<u>run", "Triage", "Error by length", "Are the differences real?"})
    EXPECT_THAT(page["text"].get<std::string>(), HasSubstr(text));
  EXPECT_THAT(
      page["text"].get<std::string>(),
      HasSubstr(fmt::format("{:.4f}", first_line("--gold gold --pred first")["pearson"].get<double>())));
  EXPECT_EQ(page["drawn_charts"], 7);
  EXPECT_THAT(page["underlined"], testing::Contains("<script>alert(1)</script>"));
  EXPECT_EQ(page["too_wide"], false);
}

TEST_F(Comparing, BlankLinesMoveNoFigureAndHideNoMissingLine) {
  succeed(R"(sed '5s/.*//' gold.tags >blank; sed '5s/.*/OK/' gold.tags >filled; sed -i '5s/.*/OK/' first.tags
    (sed '5s/.*//' mt; echo) >padded; sed '$d' gold.tags >short)");
  const Json expected = first_line("--resamples 0 --gold filled --pred first.tags");
  for (const char* gold : {"blank", "filled --mt padded --src <(head -n 300 padded)"}) {
    const Json actual = first_line(fmt::format("--resamples 0 --pred first.tags --gold {}", gold));
    EXPECT_EQ(actual["mcc"], expected["mcc"]) << gold;
    EXPECT_TRUE(actual.contains("gap_mcc")) << gold;
  }
  expect_refused("qestrel eval --gold gold --gold-tags short --pred first", {"short has 299 lines"});
  expect_refused("qestrel eval --gold gold.tags --gold-tags filled --pred filled", {"holds tags itself"});
}

TEST_F(Comparing, ASortedTableOfQualityLabelsKeepsItsSegmentsAndItsDirection) {
  succeed(R"((echo segment,z_mean; awk '{ print NR "," $1 }' gold | tac) >sorted.csv; tac first >bare
    awk '{ print "ours\t" NR "\t" $1 "\t0" }' first >numbered)");
  const Json figures = first_line("--gold sorted.csv --pred bare numbered --html page");
  for (const Json& p : figures["against"][0]["p_values"]) EXPECT_EQ(p, 1);
  EXPECT_THAT(read_file("page"), HasSubstr("Those with a label under"));
}

}  // namespace
}  // namespace qestrel
