#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/text.h"
#include "tests/fixtures/pipeline.h"
#include "trainer/data/damage.h"

namespace qestrel {
namespace {

RC_GTEST_PROP(Damaging, EachGrossErrorIsWhatItsNameSays, (uint64_t key)) {
  const TextPair pair = {"open all 12 of these files now", "öffne jetzt alle 12 dieser Dateien hier"};
  const auto [kind, text] = damage(pair, {{"other", "etwas anderes"}}, {0, 0, 1, 1, 1, 1, 1}, key);
  const auto without_digits = [](std::string bytes) {
    std::erase_if(bytes, [](char byte) { return byte >= '0' && byte <= '9'; });
    return bytes;
  };
  RC_ASSERT(text != pair.target && !text.empty());
  RC_ASSERT((kind == Damage::kUntranslated) == text.ends_with("files now"));
  RC_ASSERT((kind == Damage::kUnrelated) == (text == "etwas anderes"));
  RC_ASSERT((kind == Damage::kCutOff) == pair.target.starts_with(text + ' '));
  RC_ASSERT((kind == Damage::kNumbers) == (without_digits(text) == without_digits(pair.target)));
  RC_ASSERT(kind != Damage::kRepeated || split(text).size() > 7);
}

class Synthetic : public Pipeline {};

TEST_F(Synthetic, MixedInItTeachesGrossErrorsOnTheLabelsScaleWithoutTheDevSources) {
  make_predictor();
  succeed(
      "rm -r qe; qestrel synthesize --langs en de --corpus corpus --errors none words:4 --out qe; "
      "for set in qe/*.hter; do awk '{ print 100 - 100 * $1 }' $set >new; mv new $set; done");
  succeed(
      "qestrel synthesize --langs en de --post-edits qe/{train,dev,test} --errors untranslated:2 unrelated "
      "cut-off repeated --out gross");
  EXPECT_EQ(succeed("sort -u gross/train.damage | xargs"), "cut-off repeated unrelated untranslated\n");
  const std::string said =
      succeed(std::string(kFinetune) +
              "--synthetic gross/train gross/dev --higher-is-better --steps 150 --threads 1 --out run 2>&1");
  EXPECT_THAT(said, testing::ContainsRegex(" synthetic\\).* 0 of the [0-9]+ dev sources"));
  const auto scores = [](const char* translations) {
    return numbers(succeed(fmt::format("qestrel score --model run --src qe/test.src --mt {}", translations)));
  };
  const std::vector<double> untranslated = scores("qe/test.src");
  EXPECT_THAT(scores("qe/test.pe"), testing::Pointwise(testing::Gt(), untranslated));
  EXPECT_THAT(untranslated, testing::Each(testing::Lt(40)));
  expect_refused("qestrel synthesize --langs en de --corpus corpus --errors words:-1 --out other",
                 {"words:-1"});
  expect_refused(std::string(kFinetune) + "--synthetic qe/test --out other", {"needs HTER from 0 to 1"});
}

}  // namespace
}  // namespace qestrel
