#include "shard/normalise.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "support/text.h"

namespace qestrel {
namespace {

std::string random_text() {
  const std::vector<std::string> parts = {"a",  "Z",      "7",      "ß",   "u\u0308", "語", " ", "\t",
                                          "\r", "\u00A0", "\u2028", ".",   "'",       "„",  "…", "-",
                                          "&",  ";",      "@",      "amp", "\u00AD",  "🙂"};
  return fmt::to_string(
      fmt::join(*rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(parts)), ""));
}

TEST(Normalise, RawAndMosesTokenisedTextAreTheSame) {
  const std::string expected = "Don ' t press \" Save - As \" ( [ 1 , 5 ] & more ) . . .";
  EXPECT_EQ(normalise("Don’t press “Save-As” ([1,5] & more)…"), expected);
  EXPECT_EQ(normalise("Don &apos;t press &quot; Save @-@ As &quot; ( &#91; 1,5 &#93; &amp; more ) ..."),
            expected);
}

TEST(Normalise, AccentsAreComposedAndOddSpacesArePlain) {
  EXPECT_EQ(normalise("\uFEFFgru\u0308n\u0085und\u2028Far\u00ADbe\f \r"), "grün und Farbe");
}

TEST(Normalise, TheLeakGuardComparesLowerCasedLettersAndDigits) {
  EXPECT_EQ(letters_and_digits(normalise("Öffne „Datei 2“ .")), "öffnedatei2");
}

RC_GTEST_PROP(Normalise, ASecondPassChangesNothing, ()) {
  const std::string once = normalise(random_text());
  RC_ASSERT(is_text(once));
  RC_ASSERT(normalise(once) == once);
}

// Word tags rely on this.
RC_GTEST_PROP(Normalise, ASentenceIsItsWordsNormalisedOneByOne, ()) {
  const std::string text = random_text();
  std::string joined;
  for (const auto word : split(text)) joined += normalise(word) + ' ';
  RC_ASSERT(fmt::to_string(fmt::join(split(joined), " ")) == normalise(text));
}

}  // namespace
}  // namespace qestrel
