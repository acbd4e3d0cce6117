#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "shard/normalise.h"
#include "shard/reader.h"
#include "shard/spool.h"
#include "shard/tokeniser.h"
#include "support/hash.h"
#include "support/text.h"
#include "tests/fixtures/corpora.h"

namespace qestrel {
namespace {

class Mixing : public Sharding {};

RC_GTEST_FIXTURE_PROP(Mixing, ASpoolSortsAndFindsDuplicatesHoweverLittleFitsInMemory,
                      (const std::vector<uint8_t>& numbers)) {
  const auto hash_of = [](uint64_t number) { return mix(1, number % 16) >> (number % 4 * 8); };
  Spool spool("spool", *rc::gen::element<size_t>(40, 200, 1 << 20));
  std::map<uint64_t, int64_t> first_lines;
  for (int64_t line = 0; const uint8_t number : numbers) {
    spool.add({hash_of(number), {std::to_string(number % 16), "x", ++line}, 0});
    first_lines.try_emplace(hash_of(number), line);
  }
  std::vector<std::pair<const uint64_t, int64_t>> kept;
  size_t entries = 0;
  spool.read([&](const auto& sorted) {
    entries += sorted->entries.size();
    for (const Spool::Entry& entry : sorted->entries) {
      if (!entry.duplicate) kept.emplace_back(entry.hash, entry.pair.line);
    }
    return true;
  });
  RC_ASSERT(entries == numbers.size());
  RC_ASSERT(std::ranges::equal(kept, first_lines));
}

TEST_F(Mixing, CorporaAndTheirCopiesAreShuffledTogetherByWeight) {
  write_corpus("large", 4000, 1);
  write_corpus("small", 400, 2);
  succeed("sed -i 's/^/7 /' small.en");
  const Json facts = shard("--corpus large small --weight large 0.25 small 2.5", "shards");
  const Json& large = facts["corpora"][0];
  EXPECT_NEAR(large["kept"].get<double>(), 1000, 90);
  EXPECT_EQ(large["kept"].get<int>() + large["subsampled"].get<int>(), 4000);
  EXPECT_EQ(facts["corpora"][1]["kept"], 400);
  EXPECT_NEAR(facts["corpora"][1]["repeated"].get<double>(), 600, 35);

  const Manifest manifest = Manifest::read("shards");
  const int32_t mark = Vocabulary::load("shards/vocab.model").encode("7").back();
  std::string order;
  for (const Pair& pair : ShardReader("shards", manifest, manifest.train).read(0))
    order += std::ranges::count(pair.source, mark) > 0 ? 's' : 'l';
  EXPECT_NEAR(double(std::ranges::count(order, 's')) / double(order.size()), 0.5, 0.04);
  EXPECT_THAT(order, testing::Not(testing::ContainsRegex("s{20}|l{20}")));
  expect_refused(std::string(kShard) + "--corpus large small --out shards", {"--weight"});
}

TEST_F(Mixing, ScoresFilterTheirOwnCorpusAndMustFitIt) {
  write_corpus("noisy", 300, 1);
  write_corpus("clean", 100, 2);
  succeed(
      "seq 300 >scores; seq 299 >few; seq 301 >many; for l in en de; do sed -n 101,250p noisy.$l >best.$l; "
      "done");
  const std::string both = "--corpus noisy clean ";
  EXPECT_EQ(shard(both + "--scores noisy scores --min-score 101 --max-score 250", "filtered")["content_hash"],
            shard("--corpus best clean", "chosen")["content_hash"]);
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"--scores noisy few --max-score 9", "few has 299 scores but noisy has 300 pairs"},
      {"--scores noisy many --max-score 9", "many has 301 scores"},
      {"--scores noisy scores", "needs a --max-score"},
      {"--scores scores --max-score 9", "say whose scores"},
      {"--max-score 9", "need --scores"},
      {"--weight nosy 2", "--weight names nosy"},
      {"noisy.de --weight noisy.de 2", "--weight names noisy.de"},
      {"--weight noisy 0", "over 0"}};
  for (const auto& [options, message] : faults)
    expect_refused(fmt::format("{}{}{} --out shards", kShard, both, options), {message});
}

TEST_F(Mixing, RememberedPiecesAreSentencePiecesOwnForWholeSentences) {
  write_corpus("corpus", 1000);
  const std::string text = read_file("corpus.en") + read_file("corpus.de") + "unseen 漢字 字 ﬁ ½\n";
  for (const char* kind : {"bpe", "unigram", "bpe --byte_fallback --vocab_size 350"}) {
    succeed(std::string("spm_train --input corpus.en --model_prefix own --vocab_size 40 "
                        "--hard_vocab_limit=false --model_type ") +
            kind);
    const Vocabulary vocabulary = Vocabulary::load_given("own.model");
    Tokeniser forgetful(vocabulary, 3000);
    for (const std::string_view line : split(text, "\n")) {
      Pieces pieces;
      forgetful.append_normalised(line, pieces);
      ASSERT_EQ(pieces, vocabulary.encode(line)) << line;
      ASSERT_EQ(forgetful.encode(line).pieces, vocabulary.encode(normalise(line))) << line;
    }
  }
}

}  // namespace
}  // namespace qestrel
