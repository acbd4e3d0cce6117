#include "tests/fixtures/corpora.h"

namespace qestrel {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Archives : public InFolder {
 protected:
  // As WMT's Europarl: several language pairs, each with an English side of its own.
  void SetUp() override {
    InFolder::SetUp();
    for (const char* other : {"cs", "de", "fr"}) {
      write_corpus("made", 2000, other[0]);
      const std::string prefix = fmt::format("training/europarl-v7.{}-en.", other);
      write_file(prefix + "en", read_file("made.en"));
      write_file(prefix + other, read_file("made.de"));
    }
    expected = pairs_of("training/europarl-v7.de-en");
    ASSERT_EQ(expected.size(), 2000);
  }

  Texts expected;
};

TEST_F(Archives, TheWantedPairIsReadFromEveryKindOfArchive) {
  succeed(
      "for a in a.tgz a.tar a.tar.xz a.tar.bz2 a.tar.zst; do tar -caf $a training; done; tar -czf dot.TGZ "
      "./training;"
      "python -m zipfile -c a.zip training; cp -r training inner; gzip inner/*; touch inner/._x.en "
      "inner/._x.de;"
      "tar -cf inner.tar inner");
  for (const char* path :
       {"a.tgz", "a.tar", "a.tar.xz", "a.tar.bz2", "a.tar.zst", "dot.TGZ", "a.zip", "inner.tar",
        "a.tgz/training/europarl-v7.de-en", "dot.TGZ/training/europarl-v7.de-en.de", "a.tgz/training",
        "training", "training/europarl-v7.de-en.en"}) {
    EXPECT_TRUE(pairs_of(path) == expected) << path;
  }
}

TEST_F(Archives, NoCorpusOrSeveralAreRefusedWithWhatThereIs) {
  write_corpus("training/news.de-en", 10);
  succeed("tar -czf a.tgz training; tar -cf twice.tar training training/news.de-en.en --hard-dereference");
  const auto both = HasSubstr("a.tgz/training/europarl-v7.de-en\n  a.tgz/training/news.de-en");
  EXPECT_THAT(refusal_of("a.tgz"), AllOf(HasSubstr("several"), both));
  EXPECT_THAT(refusal_of("a.tgz/news"), AllOf(HasSubstr("does not exist"), both));
  EXPECT_THAT(refusal_of("a.tgz", {"en", "es"}),
              AllOf(HasSubstr("no corpus"), HasSubstr("europarl-v7.fr-en.fr")));
  EXPECT_THAT(refusal_of("twice.tar"), HasSubstr("two members"));
}

TEST_F(Archives, DamageAnywhereIsRefusedEvenBeyondTheWantedMembers) {
  for (const std::string name : {"a.tgz", "a.tar.xz", "a.tar.bz2", "a.tar.zst"}) {
    SCOPED_TRACE(name);
    succeed("tar --sort=name -caf " + name + " training");
    const std::string bytes = read_file(name);
    for (const size_t place : {size_t(100), bytes.size() / 2, bytes.size() - 300, bytes.size() - 2}) {
      write_file(name, bytes.substr(0, place));
      EXPECT_THAT(refusal_of(name), HasSubstr(name + " is cut short or corrupt")) << place;
      std::string flipped = bytes;
      flipped[place] ^= 4;
      write_file(name, flipped);
      EXPECT_THAT(refusal_of(name), HasSubstr(name + " is cut short or corrupt")) << place;
    }
  }
}

TEST_F(Archives, OneFileCorporaAreChosenByTheLanguagesInTheirNames) {
  write_file("tables/news.cs-en.tsv", "Ahoj\tHello\n");
  write_file("tables/news.de-en.tsv", "Hallo\tHello\n");
  write_file("tables/README", "Text");
  succeed("tar -czf a.tgz tables");
  EXPECT_EQ(pairs_of("a.tgz"), Texts{"Hello|Hallo"});
}

}  // namespace
}  // namespace qestrel
