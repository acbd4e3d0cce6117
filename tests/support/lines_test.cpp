#include "support/lines.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "tests/fixtures/files.h"

namespace qestrel {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

Texts lines_of(const fs::path& path, const std::string& encoding = "") {
  Texts lines;
  for (LineReader reader({path, encoding}); reader.next();) lines.push_back(reader.text());
  return lines;
}

int rows_of(const std::vector<fs::path>& paths) {
  int rows = 0;
  for (ParallelLines lines({paths.begin(), paths.end()}); lines.next();) ++rows;
  return rows;
}

class Lines : public InFolder {};

RC_GTEST_FIXTURE_PROP(Lines, ComeBackAsWrittenWithOrWithoutAMarkAndAFinalNewline, (bool mark, bool newline)) {
  const auto line = rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab \t\r\f")));
  Texts lines = *rc::gen::container<Texts>(line);
  lines.emplace_back(*rc::gen::inRange(1, 200'000), 'x');  // Longer than the reader's buffer
  write_file("text",
             fmt::format("{}{}{}", mark ? "\xEF\xBB\xBF" : "", fmt::join(lines, "\n"), newline ? "\n" : ""));
  RC_ASSERT(lines_of("text") == lines);
}

TEST_F(Lines, CompressedFilesAreReadWholeOrRefused) {
  reference("compress.py", "text");
  const Texts plain = lines_of("text");
  for (const std::string name : {"text.gz", "text.xz", "text.bz2", "text.zst"}) {
    SCOPED_TRACE(name);
    const std::string bytes = read_file(name);
    EXPECT_TRUE(lines_of(name) == plain);
    write_file(name, bytes + bytes);  // As cat and the parallel compressors make them
    EXPECT_EQ(lines_of(name).size(), 2 * plain.size());
    for (const size_t kept : {size_t(0), bytes.size() / 2, bytes.size() - 1}) {
      write_file(name, bytes.substr(0, kept));
      EXPECT_THAT(refusal([&] { lines_of(name); }), HasSubstr(name + " is cut short"));
    }
    write_file(name, bytes + 'x' + bytes.substr(1));
    EXPECT_THAT(refusal([&] { lines_of(name); }), HasSubstr(name + " is cut short"));
    write_file(name, bytes);
    flip_bit(name);
    EXPECT_THAT(refusal([&] { lines_of(name); }), HasSubstr(name));
  }
}

TEST_F(Lines, OtherEncodingsAndEndlessLinesAreRefusedWithTheirLine) {
  write_file("latin1", "gut\ngr\xFCn\n");
  EXPECT_THAT(refusal([] { lines_of("latin1"); }), HasSubstr("latin1, line 2: not UTF-8"));
  write_file("utf16", std::string("a\0\n\0", 4));
  EXPECT_THAT(refusal([] { lines_of("utf16"); }), HasSubstr("utf16, line 1: not UTF-8"));
  write_file("long", "a\n" + std::string(kMaxLineBytes + 1, 'x'));
  EXPECT_THAT(refusal([] { lines_of("long"); }), HasSubstr("long, line 2: the line is longer"));
}

TEST_F(Lines, ANamedEncodingIsReadAcrossBuffersAndItsFaultsKeepTheirLine) {
  const Texts lines(30'000, "grün 😀");
  write_file("text", fmt::format("{}\n", fmt::join(lines, "\n")));
  succeed("iconv -f utf8 -t utf16 text | gzip >wide.gz; iconv -f utf8 -t utf16 text | head -c -1 >cut");
  EXPECT_TRUE(lines_of("wide.gz", "utf-16") == lines);
  EXPECT_THAT(refusal([] { lines_of("cut", "utf-16"); }), HasSubstr("cut, line 30000: not utf-16 text"));
}

TEST_F(Lines, OnlyLfEndsALine) {
  write_file("breaks", "a\rb\fc\u0085d\u2028e\r\nf");
  LineReader reader(fs::path("breaks"));
  ASSERT_TRUE(reader.next());
  EXPECT_EQ(reader.field().text(), "a b c d e ");
  write_file("mac", "a\rb\r");
  EXPECT_THAT(refusal([] { lines_of("mac"); }), HasSubstr("mac ends its lines with CR alone"));
  EXPECT_THAT(refusal([] { lines_of("/dev/zero"); }), HasSubstr("no line end within 1 GiB"));
}

TEST_F(Lines, ParallelFilesMayDifferOnlyByBlankLinesAtTheEnd) {
  write_file("two", "a\nb\n");
  write_file("padded", "a\nb\n\r\n \n");
  write_file("four", "a\nb\n\nd\n");
  EXPECT_EQ(rows_of({"two", "padded"}), 2);
  EXPECT_EQ(refusal([] { rows_of({"four", "two"}); }), "two has 2 lines but four has 4");
}

}  // namespace
}  // namespace qestrel
