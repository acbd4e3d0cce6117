#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <numeric>

#include "eval/ter.h"
#include "support/hash.h"
#include "support/text.h"
#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

int plain_distance(const WordIds& a, const WordIds& b) {
  std::vector<int> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const uint32_t word : a) {
    for (int diagonal = row[0]++, j = 1; j <= std::ssize(b); ++j) {
      diagonal =
          std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + int(word != b[j - 1])}));
    }
  }
  return row.back();
}

// Few distinct words, and lengths on both sides of the 64 that one block holds.
WordIds some_words(int least) {
  return *rc::gen::container<WordIds>(*rc::gen::resize(100, rc::gen::inRange(least, 150)),
                                      rc::gen::resize(100, rc::gen::inRange<uint32_t>(0, 6)));
}

RC_GTEST_PROP(EditDistance, IsLevenshteinsAndItsAlignmentCostsAsMuch, ()) {
  const WordIds hypothesis = some_words(0);
  const WordIds reference = some_words(6);
  EditTable table(reference);
  const int distance = table.fill(hypothesis);
  RC_ASSERT(distance == plain_distance(hypothesis, reference));
  const Alignment found = table.align(hypothesis);
  RC_ASSERT(std::ranges::count(found.hypothesis_errors, 1) + std::ranges::count(found.inserted, 1) ==
            distance);
  for (size_t j = 0; j < reference.size(); ++j) {
    if (found.reference_errors[j] == 0) RC_ASSERT(hypothesis[found.reach[j] - 1] == reference[j]);
  }
  RC_ASSERT(count_edits(hypothesis, reference) <= distance);
  RC_ASSERT(count_edits(hypothesis, reference) >= std::abs(std::ssize(hypothesis) - std::ssize(reference)));
}

class Hter : public Pipeline {};

TEST_F(Hter, EqualsSacreBleusOnAnyNumberOfThreads) {
  std::string translations;
  std::string post_edits;
  uint64_t draws = 0;
  const auto below = [&](size_t limit) { return int64_t(mix(1, draws++) % limit); };
  for (int line = 0; line < 300; ++line) {
    std::vector<int64_t> words(1 + below(line % 30 == 0 ? 90 : 24));
    for (int64_t& word : words) word = below(words.size() + 2);
    post_edits += fmt::format("Ä{}\n", fmt::join(words, " Ä"));
    for (int64_t edits = below(4); edits > 0; --edits) {
      const auto start = words.begin() + below(words.size());
      const auto end = start + below(std::min<size_t>(words.end() - start, 12));
      std::rotate(start, start + below(end - start + 1), end);
      words[below(words.size())] = below(30);
      words.insert(words.begin() + below(words.size()), below(2), 7);
    }
    translations += fmt::format("ä{}\n", fmt::join(words, " ä"));
  }
  write_file("mt", translations);
  write_file("pe", post_edits);
  EXPECT_THAT(numbers(succeed("qestrel hter --mt mt --pe pe")),
              testing::Pointwise(testing::DoubleNear(1e-6), numbers(reference("ter.py", "mt pe"))));
  succeed("for i in $(seq 40); do cat mt >>many.mt; cat pe >>many.pe; done");
  const std::string many = "qestrel hter --mt many.mt --pe many.pe --tags - --threads ";
  EXPECT_TRUE(succeed(many + "1") == succeed(many + "3"));
}

TEST_F(Hter, TagsMarkWordsGapsAndCaseButNotTheWayAFileIsSaved) {
  write_file("mt",
             "\xEF\xBB\xBF"
             "das ist gut\r\nA\u0308 b\u2028x c \r\nc d a b\r\n\r\na\r\n");
  write_file("pe", "Das ist sehr gut\nÄ b c\na b c d\na\n\n\n");
  EXPECT_EQ(succeed("gzip <pe | qestrel hter --mt mt --pe - --tags tags"),
            "0.250000\n0.333333\n0.250000\n1.000000\n1.000000\n");
  EXPECT_EQ(read_file("tags"),
            "OK BAD OK OK BAD OK OK\nOK OK OK OK OK BAD OK OK OK\nOK BAD OK BAD OK BAD OK BAD OK\nBAD\nOK "
            "BAD OK\n");
  succeed("qestrel hter --mt mt --pe pe --tags tags --no-gaps --out labels");
  EXPECT_EQ(read_file("tags"), "BAD OK OK\nOK OK BAD OK\nBAD BAD BAD BAD\n\nBAD\n");
}

TEST_F(Hter, EverySpaceOfUnicodePartsWordsAndTextWithoutAnyIsRefused) {
  write_file("mt", "Es kostet 5\u00A0€\u202F!\u00A0\n请\u3000打开 文件\n");
  write_file("pe", "Es kostet 5 € !\n请 关闭 文件\n");
  EXPECT_EQ(succeed("qestrel hter --mt mt --pe pe"), "0.000000\n0.333333\n");
  write_file("pe", "Es kostet 5 € !\n无法打开该文件，因为该目录不存在或者您没有访问该目录的权限。\n");
  expect_refused("qestrel hter --mt mt --pe pe", {"pe, line 2", "no spaces"});
}

TEST_F(Hter, BadInputIsRefusedBeforeAnythingIsWritten) {
  succeed("seq 90000 >mt; seq 89999 >short; (seq 89999; seq 5000 | xargs) >long");
  expect_refused("qestrel hter --mt mt --pe short --tags tags", {"short has 89,999 lines but mt has 90,000"});
  expect_refused("qestrel hter --mt mt --pe <(cat short) --tags tags --out labels", {"89,999 lines"});
  expect_refused("qestrel hter --mt mt --pe long", {"long, line 90000", "the limit is 4,096"});
  expect_refused("qestrel hter --mt mt --pe long --tags ./mt", {"would be overwritten"});
}

TEST_F(Hter, ReproducesTheOfficialLabels) {
  const char* data = std::getenv("QESTREL_DATA");
  if (data == nullptr) GTEST_SKIP() << "QESTREL_DATA does not name a folder with qe/wmt17-en-de";
  for (const char* set : {"wmt17-en-de", "wmt19-en-de", "mlqe-pe-en-de"}) {
    const std::string prefix = fs::path(data) / "qe" / set / "train";
    const auto ours = numbers(succeed(fmt::format("qestrel hter --mt '{0}.mt' --pe '{0}.pe'", prefix)));
    const auto official = numbers(read_file(prefix + ".hter"));
    ASSERT_EQ(ours.size(), official.size());
    double same = 0;
    for (size_t i = 0; i < ours.size(); ++i) same += double(std::abs(ours[i] - official[i]) < 1e-5);
    EXPECT_GE(same / double(ours.size()), 0.998) << set;
  }
}

}  // namespace
}  // namespace qestrel
