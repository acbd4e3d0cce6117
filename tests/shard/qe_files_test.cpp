#include "shard/qe_files.h"

#include <fmt/ranges.h>

#include "support/text.h"
#include "tests/fixtures/corpora.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class QeFiles : public Pipeline {
 protected:
  // Each row as "source|translation|label|tags".
  static Texts rows_of(const fs::path& path, const ReadOptions& options = {}) {
    Texts rows;
    read_qe_set(path, options, true, [&](const QeRow& row) {
      rows.push_back(fmt::format("{}|{}|{}|{}", trim(row.source.text()), trim(row.translation.text()),
                                 row.label.value_or(-9), fmt::join(row.tags[kWords], "")));
    });
    return rows;
  }

  static void write_set(const std::string& labels, const std::string& tags) {
    write_file("qe.src", "a\nb\n");
    write_file("qe.mt", "x\u2028y\r\nz\r\n");
    write_file("qe.hter", labels);
    write_file("qe.tags", tags);
  }
};

TEST_F(QeFiles, TagsAreReadWithOrWithoutGapsAsWordsOrDigits) {
  for (const char* tags : {"OK BAD\nBAD\n", "0 1\n1", "BAD ok OK bad OK\nOK BAD OK\n\n"}) {
    write_set("0,5 \n-1.5\n", tags);
    EXPECT_EQ(rows_of("qe"), (Texts{"a|x y|0.5|01", "b|z|-1.5|1"}));
  }
  succeed("tar -czf set.tar.gz qe.*");
  EXPECT_EQ(rows_of("set.tar.gz/qe"), rows_of("qe"));
  write_set("0\n1\n", "OK BAD\nOK OK\n");
  EXPECT_THAT(refusal([] { rows_of("qe"); }),
              HasSubstr("qe.tags, line 2: 2 tags for a translation of 1 words"));
}

TEST_F(QeFiles, ALabelThatIsNoNumberIsRefusedWithItsLine) {
  for (const std::string label : {"", "nan", "good", "12%"}) {
    write_set(label + "\n1\n", "0 0\n0\n");
    EXPECT_THAT(refusal([] { rows_of("qe"); }), HasSubstr("qe.hter, line 1")) << label;
    write_file("qe.csv", "src,mt,hter\na,b,1\nc,d," + label + '\n');
    EXPECT_THAT(refusal([] { rows_of("qe.csv"); }), HasSubstr("qe.csv, line 3")) << label;
  }
}

TEST_F(QeFiles, TablesAreReadByColumnName) {
  write_file("mlqe.tsv",
             "index\toriginal\ttranslation\tscores\tmean\tz_scores\tz_mean\tmodel_scores\n"
             "0\t\"Open\tAuf\t[1, 2]\t64.5\t[0.1]\t-0.25\t-3\n1\t\"a\" b\tc\"\t[1]\t70\t[0.2]\t0.5\t-4\n");
  EXPECT_EQ(rows_of("mlqe.tsv"), (Texts{"\"Open|Auf|-0.25|", "\"a\" b|c\"|0.5|"}));
  EXPECT_EQ(rows_of("mlqe.tsv", read_options({}, {"original", "3", "mean"}, 3))[0], "\"Open|Auf|64.5|");
  EXPECT_TRUE(read_qe_set("mlqe.tsv", {}, false, [](const QeRow&) {}).higher_is_better);

  write_file("sheet.csv",
             "sep=;\r\nHTER;Target;MT;Source;Post-edit;Tags\r\n;;;;;\r\n0,5;ref;\"x;\ny\";a;pe;OK BAD\r\n");
  EXPECT_EQ(rows_of("sheet.csv"), Texts{"a|x; y|0.5|01"});
  find_post_edits("sheet.csv", {}).read([](const RawPair& pair) { EXPECT_EQ(pair.target, "pe"); });

  write_file("bad.csv", "src,mt,hter\na,b,0,5\n");
  EXPECT_THAT(refusal([] { rows_of("bad.csv"); }), HasSubstr("bad.csv, line 2: the row has 4 cells"));
  write_file("bad.csv", "Quelle,Ziel,Note\na,b,1\n");
  EXPECT_THAT(refusal([] { rows_of("bad.csv"); }), HasSubstr("--columns"));
}

TEST_F(QeFiles, ASpreadsheetTrainsTheSameModelAndSharedSourcesAreCounted) {
  make_predictor();
  succeed(
      "(echo 'Source;MT;HTER;Tags'; tr . , <qe/train.hter | paste -d';' qe/train.src qe/train.mt - "
      "qe/train.tags) >train.csv;"
      "(head -3 qe/train.src | tr a-z A-Z; echo other) >seen.src");
  succeed(std::string(kFinetune) + "--steps 3 --out plain");
  std::string command = kFinetune;
  command.replace(command.find("qe/train"), 8, "train.csv");
  EXPECT_THAT(succeed(command + "--test seen.src --steps 3 --out sheet 2>&1"),
              HasSubstr("3 of the 4 sources of seen.src occur among them"));
  EXPECT_TRUE(weights("plain") == weights("sheet"));

  // Excluding sources is the same as deleting their rows.
  EXPECT_THAT(succeed(command + "--exclude seen.src --test seen.src --steps 3 --out excluded 2>&1"),
              HasSubstr("0 of the 4 sources of seen.src occur among them"));
  succeed("head -3 qe/train.src | sed 's/.*/^&;/' | grep -vf - train.csv >rest; mv rest train.csv;" +
          command + "--steps 3 --out deleted");
  EXPECT_TRUE(weights("excluded") == weights("deleted"));
  EXPECT_THAT(shell(command + "--exclude qe/train.src --out none").err, HasSubstr("--exclude leaves none"));
}

}  // namespace
}  // namespace qestrel
