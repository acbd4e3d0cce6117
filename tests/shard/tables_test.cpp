#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "shard/normalise.h"
#include "support/text.h"
#include "tests/fixtures/corpora.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class Tables : public InFolder {
 protected:
  static Texts table(const std::string& name, const std::string& content, const Texts& columns = {}) {
    write_file(name, content);
    return pairs_of(name, {"en", "de"}, read_options({}, columns));
  }
};

TEST_F(Tables, AQuoteIsTextAndAShortRowIsCounted) {
  const std::string rows = "\"Open\t\"Auf\nshort\n\n\"a, b\"\tzu\"\n";
  const Texts expected = {"\" Open|\" Auf", "?short|", "\" a , b \"|zu \""};
  EXPECT_EQ(table("a.tsv", rows), expected);
  EXPECT_EQ(table("a.tsv", "source\ttarget\n" + rows), expected);
  EXPECT_EQ(table("a.tsv", "en\tde\n\"Open\tAuf\nshut\tzu\"\n"), (Texts{"\" Open|Auf", "shut|zu \""}));
}

TEST_F(Tables, WithoutAHeaderOnlyASpreadsheetsOwnQuotingIsUndone) {
  EXPECT_EQ(table("a.tsv", "a\tb\n\"say \"\"c\"\"\"\td\n"), (Texts{"a|b", "say \" c \"|d"}));
  EXPECT_EQ(table("a.tsv", "\"a\"\t\"b\"\n\"c\"\t\"d\"\n"), (Texts{"a|b", "c|d"}));
  EXPECT_EQ(table("a.tsv", "a\tb\n\"c, d\"\t\"e, f\"\n"), (Texts{"a|b", "\" c , d \"|\" e , f \""}));
}

TEST_F(Tables, AQuoteNeverJoinsRowsOfATsvFileHoweverItBegan) {
  std::string content = "source\ttarget\n\"Yes, sir\"\t\"Ja, Herr\"\n";
  for (int i = 0; i < 3000; ++i) content += "a\tb\n";
  EXPECT_EQ(table("a.tsv", content + "\"open\tc\nd\te\nshut\"\tf\n").size(), 3004);
}

TEST_F(Tables, ColumnsAreChosenByNumberNameOrLanguage) {
  const Texts expected = {"Hello|Hallo"};
  EXPECT_EQ(table("a.tsv", "1.2\tHallo\tHello\tmore\n", {"3", "2"}), expected);
  EXPECT_EQ(table("a.tsv", "id\tZiel\tQuelle\n1\tHallo\tHello\n", {"quelle", "Ziel"}), expected);
  EXPECT_EQ(table("a.tsv", "id\ttarget\tsource\n1\tHallo\tHello\n", {"3", "2"}), expected);
  EXPECT_EQ(table("a.txt", "de-DE\tEN\nHallo\tHello\n"), expected);
  EXPECT_EQ(table("a.csv", "German;English\nHallo;Hello\n"), expected);
  for (const char* header : {"Source (de-DE)\tTarget (en-US)", "German (Germany)\tEnglish (United States)",
                             "deu\teng", "src_de\ttgt_en"}) {
    EXPECT_EQ(table("a.tsv", std::string(header) + "\nHallo\tHello\n"), expected) << header;
  }
  for (const char* name : {"de_en.tsv", "de-en-news.tsv", "tm.de-DE_en-US.tsv"})
    EXPECT_EQ(table(name, "Hallo\tHello\n"), expected) << name;
  EXPECT_EQ(table("a.de-en.tsv", "source\ttarget\nHallo\tHello\n"), expected);
  EXPECT_EQ(table("ui.en-de-CH.tsv", "Hello\tHallo\n"), expected);
  EXPECT_EQ(table("a.tsv", "Hello\tHallo\nFrench, English, German, Dutch\tviele\n").front(), expected[0]);
  EXPECT_EQ(table("europarl-v10.de-en.tsv", "Hallo\tHello\tep-00\t7\n"), expected);
}

TEST_F(Tables, WhatCouldBeMisreadIsRefused) {
  const std::vector<std::array<std::string, 3>> faults = {
      {"a.tsv", "1.2\tHello\tHallo\n", "--columns"},
      {"a.tsv", "https://a.example\thttps://b.example\tHello\tHallo\n", "--columns"},
      {"a.tsv", "en\tde\tHello\tHallo\nen\tde\tBye\tTschüs\n", "--columns"},
      {"a.csv", "mt,pe,hter\na,b,0\n", "has no header that names the source"},
      {"a.tsv", "fr\tit\na\tb\n", "has no header that names"},
      {"a.tsv", "menu.open\tOpen it\tÖffne es\n", "--columns"},
      {"a.txt", "Only one side\n", "PREFIX"},
      {"a.tsv", "en\ten\tde\na\tb\tc\n", "the source could be column 1 or 2"},
      {"news.cs-en.tsv", "Ahoj\tHello\n", "not between en and de"},
      {"a.csv", "en,de\na,b\n\"open,c\nd,e\n", "a.csv, line 3: a quote opens"},
      {"a.csv", "en,de\n\"a\" b,c\n", "a.csv, line 2: text follows the quote"}};
  for (const auto& [name, content, message] : faults) {
    write_file(name, content);
    EXPECT_THAT(refusal_of(name), HasSubstr(message)) << content;
  }
  EXPECT_EQ(table("a.csv", "a,b\nc,d\ne, f,g\n").back(), "?e|f");
}

// As spreadsheets write a cell.
std::string saved(const std::string& cell, bool always) {
  if (!always && cell.find_first_of("\",;\n") == std::string::npos) return cell;
  std::string enclosed = "\"";
  for (const char byte : cell) enclosed.append(byte == '"' ? 2 : 1, byte);
  return enclosed + '"';
}

RC_GTEST_FIXTURE_PROP(Tables, ASpreadsheetsExportGivesItsCells, (bool always, bool title, bool windows)) {
  const auto text =
      rc::gen::container<std::string>(*rc::gen::inRange(0, 12), rc::gen::elementOf(std::string("ab \",;\n")));
  const std::string separator = *rc::gen::element<std::string>("\t", ";", ",");
  std::string content = title ? "My memory" + separator + "\n\n" : "";
  const auto add = [&](Texts cells) {
    for (std::string& cell : cells) cell = saved(cell, always);
    content += fmt::format("{}{}", fmt::join(cells, separator), windows ? "\r\n" : "\n");
  };
  add({"Note", "TARGET", "Source text"});
  Texts expected;
  for (int rows = *rc::gen::inRange(1, 8); rows > 0; --rows) {
    const Texts cells = {*text, *text + 'x', *text};
    add(cells);
    if (*rc::gen::arbitrary<bool>()) add({"", "", ""});
    expected.push_back(normalise(cells[2]) + '|' + normalise(cells[1]));
  }
  RC_ASSERT(table(separator == "\t" ? "a.tsv" : "a.csv", content) == expected);
}

}  // namespace
}  // namespace qestrel
