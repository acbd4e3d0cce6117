#include "support/text.h"
#include "tests/fixtures/corpora.h"

namespace qestrel {
namespace {

class ShippedRecipes : public Pipeline, public testing::WithParamInterface<std::string> {
 protected:
  // An archive laid out as WMT's own, with another language pair beside the wanted one.
  static void pack(const std::string& archive, const std::string& prefix, uint64_t seed) {
    write_corpus("packed/" + prefix + ".de-en", 200, seed);
    write_file("packed/" + prefix + ".cs-en.en", "Hello\n");
    write_file("packed/" + prefix + ".cs-en.cs", "Ahoj\n");
    succeed("mkdir -p data; (cd packed; tar -czf ../data/" + archive + " *); rm -r packed");
  }

  static void shrink(const std::string& recipe) {
    succeed(fmt::format(
        "sed 's/^preset = .*/preset = tiny/; s/^epochs = .*/epochs = 1/; s/^init = google.*/init = bert/; "
        "s/^hold-out = .*/hold-out = 20/' {}/launch/recipes/{}.ini >small.ini",
        QESTREL_SOURCE, recipe));
  }

  static void pack_dev() {
    write_corpus("news", 20, 1);  // Europarl's first pairs
    for (const char* set : {"dev/newstest2015-ende", "dev/newstest2016-ende"}) {
      for (const auto& [language, role] : {std::pair{"en", "src"}, std::pair{"de", "ref"}}) {
        const std::string text = read_file(std::string("news.") + language);
        std::string sgm = fmt::format("<{}set>\n<doc sysid=\"ref\" docid=\"a\">\n", role);
        for (int id = 0; const auto line : split(text, "\n"))
          sgm += fmt::format("<seg id=\"{}\">{}</seg>\n", ++id, line);
        write_file(fmt::format("{}-{}.{}.sgm", set, role, language),
                   fmt::format("{}</doc>\n</{}set>\n", sgm, role));
      }
    }
    succeed("tar -czf data/dev.tgz dev");
  }
};

TEST_P(ShippedRecipes, ShardTheArchivesAsWmtShipsThem) {
  pack("training-parallel-europarl-v7.tgz", "training/europarl-v7", 1);
  pack("training-parallel-commoncrawl.tgz", "commoncrawl", 2);
  pack("training-parallel-nc-v12.tgz", "training/news-commentary-v12", 3);
  pack("rapid2016.tgz", "rapid2016", 4);
  pack_dev();
  succeed("qestrel synthesize --langs en de --corpus data/rapid2016.tgz --out data/qe/" + GetParam() +
          "-en-de");
  const int held_out = std::stoi(succeed("cat data/qe/*/{dev,test}.src | wc -l"));

  // The recipe as it is, but for the models' size.
  reference("make_encoder.py", "bert bert");
  shrink(GetParam());
  EXPECT_THAT(succeed("qestrel run small.ini --data data --out run --device cpu"),
              testing::HasSubstr("Pearson"));
  const Json shards = Json::parse(succeed("qestrel inspect run/shards --json"));
  EXPECT_EQ(shards["dev_pairs"], 20);
  EXPECT_EQ(shards["corpora"][0]["excluded"], 20);
  EXPECT_EQ(shards["corpora"][3]["excluded"], held_out);
  EXPECT_EQ(shards["pairs"], 800 - 20 - held_out);
}

class KimAndLeesRecipe : public ShippedRecipes {};

TEST_F(KimAndLeesRecipe, RunsFromEuroparlsArchiveWithoutADevSet) {
  write_corpus("training/europarl-v7.es-en", 200);
  write_corpus("news", 200, 2);
  succeed(
      "mv training/europarl-v7.es-en.{de,es}; mkdir data; tar -czf data/training-parallel-europarl-v7.tgz "
      "training");
  succeed("qestrel synthesize --langs en de --corpus news --out data/qe/wmt15-en-es; rm data/qe/*/dev.*");
  shrink("wmt15");
  EXPECT_THAT(succeed("qestrel run small.ini --data data --out run --device cpu"),
              testing::HasSubstr("DeltaAvg"));
  EXPECT_EQ(Json::parse(succeed("qestrel inspect run/final/model --json"))["architecture"], "rnn");
}

INSTANTIATE_TEST_SUITE_P(Wmt, ShippedRecipes, testing::Values("wmt17", "wmt19"));

}  // namespace
}  // namespace qestrel
