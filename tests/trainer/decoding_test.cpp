#include <gmock/gmock.h>

#include <set>

#include "shard/detokenise.h"
#include "shard/normalise.h"
#include "tests/fixtures/devices.h"
#include "trainer/data/joined_pairs.h"
#include "trainer/infer/beam_search.h"

namespace qestrel {
namespace {

class Decoding : public OnEachDevice {
 protected:
  std::unique_ptr<Translator> translator(int64_t pieces) const {
    auto model = std::make_unique<Translator>(
        ModelConfig{.sizes = {.dim = 64, .ff = 96, .heads = 2, .layers = 2}, .vocabulary_size = pieces},
        compute);
    model->parameters().randomise(1);
    return model;
  }

  // By the training's path, which has no cache.
  static double log_probability(const Translator& model, const Pieces& source, const Pieces& target) {
    const std::vector<Pair> pairs = {{source, target}};
    return -model.losses({pairs}, {})[0].sum.item<double>();
  }
};

TEST_P(Decoding, CachedStepsGiveTheProbabilitiesOfTrainingWhileHypothesesAreReorderedAndDropped) {
  const auto model = translator(50);
  const int32_t end = model->config().boundary();
  const std::vector<Pieces> sources = {{1, 2, 3}, {4}, {5, 6, 7, 8, 9, 10}};
  struct Row {
    int32_t source;
    Pieces pieces = {};
    double score = 0;
  };
  std::vector<Row> rows = {{0}, {1}, {2}};
  DecoderCache cache = model->begin(sources);
  const std::vector<std::vector<int32_t>> parents = {
      {0, 0, 1, 1, 2, 2}, {1, 0, 3, 3, 5, 4}, {1, 1, 4, 5}, {0, 1, 3, 2}};
  for (const std::vector<int32_t>& kept : parents) {
    Pieces last;
    for (const Row& row : rows) last.push_back(row.pieces.empty() ? end : row.pieces.back());
    const at::Tensor next = model->next(last, cache).log_softmax(1, at::kFloat).cpu();
    for (int64_t i = 0; const Row& row : rows) {
      EXPECT_NEAR(row.score + next[i++][end].item<double>(),
                  log_probability(*model, sources[row.source], row.pieces), sixteen_bits() ? 0.2 : 1e-4);
    }
    std::vector<Row> longer;
    for (const int32_t parent : kept) {
      Row row = rows[parent];
      row.pieces.push_back(int32_t(7 * longer.size() + row.pieces.size()));
      row.score += next[parent][row.pieces.back()].item<double>();
      longer.push_back(row);
    }
    if (longer.size() < rows.size()) cache.keep_sources({0, 2});
    cache.keep_hypotheses(kept);
    rows = longer;
  }
}

TEST_P(Decoding, ASearchKeepsItsLimitsAndDoesNotDependOnItsBatch) {
  const auto model = translator(6);
  const std::vector<Pieces> sources = {{1, 2, 3}, {4}, {5, 1, 1, 2, 3, 4, 5}, {2, 2}};
  for (const int64_t beam : {1, 4, 20}) {
    const std::vector<Pieces> together = beam_search(*model, sources, beam, /*banned=*/0);
    for (size_t i = 0; i < sources.size(); ++i) {
      EXPECT_THAT(together[i].size(),
                  testing::AllOf(testing::Ge(1), testing::Le(2 * sources[i].size() + 10)));
      EXPECT_THAT(together[i], testing::Each(testing::AllOf(testing::Gt(0), testing::Lt(6))));
      if (sixteen_bits()) continue;
      EXPECT_EQ(beam_search(*model, {sources[i]}, beam, 0)[0], together[i]);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Decoding, OnEachDevice::all(), OnEachDevice::name);

TEST(Detokenise, GivesOrdinaryTextBack) {
  for (const char* text :
       {"Wählen Sie \"Datei\" > \"Öffnen\" (Strg+O).", "Die E-Mail kostet 3,50 Euro, also 10% mehr!",
        "Don't say 'no' at 10:30; it's John's.", "¿Qué? Ein/Aus: l'eau [sic]."}) {
    const std::string tokens = normalise(text);
    EXPECT_EQ(detokenise(tokens), text);
  }
}

TEST(CoarseBatches, TakeFewShapesThatFitTheirSentences) {
  std::set<std::array<int64_t, 3>> shapes;
  for (const int pairs : {0, 1, 3, 100, 101, 102, 103, 104}) {
    const std::vector<Pair> batch(pairs, {Pieces(20, 1), Pieces(1, 2)});
    const auto [source, target] = pack({batch}, 9, at::kCPU, Rounding::kCoarse);
    EXPECT_EQ(source.lengths.size(), target.lengths.size());
    EXPECT_EQ(source.gold.ge(0).sum().item<int>(), 20 * pairs);
    for (const Side& side : {source, target}) {
      EXPECT_THAT(side.lengths,
                  testing::Each(testing::AllOf(testing::Ge(1), testing::Le(side.sentences.longest))));
      EXPECT_LE(side.sentences.longest, side.pieces.size(0));
    }
    if (pairs >= 100)
      shapes.insert({source.pieces.size(0), std::ssize(source.lengths), source.sentences.longest});
  }
  EXPECT_LE(shapes.size(), 2);
}

TEST(JoinedPairs, ALongPairIsCutIntoWindowsThatHoldEveryPiece) {
  using Kind = PairPart::Kind;
  const std::vector<PairPart> pattern = {
      {Kind::kMarker, 91}, {Kind::kFirst}, {Kind::kMarker, 92}, {Kind::kSecond, 0, 1}};
  const std::vector<Pair> pairs = {{{1}, {2}}, {{3, 4, 5, 6}, {11, 12, 13, 14, 15}}};
  const JoinedPairs joined = join({pairs}, pattern, 7, at::kCPU);
  const auto start_of = [](const at::Tensor& x, size_t count) {
    return Pieces(x.data_ptr<int32_t>(), x.data_ptr<int32_t>() + count);
  };
  EXPECT_EQ(start_of(joined.windows.pieces, 17),
            (Pieces{91, 1, 92, 2, 91, 3, 4, 92, 11, 12, 91, 5, 6, 92, 13, 14, 15}));
  EXPECT_EQ(start_of(joined.windows.position, 17),
            (Pieces{0, 1, 2, 3, 0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(start_of(joined.target_rows, 6), (Pieces{3, 8, 9, 14, 15, 16}));
  EXPECT_THAT(joined.windows.lengths, testing::ElementsAre(4, 6, 7, 15));
  EXPECT_THAT(joined.pairs.lengths, testing::ElementsAre(4, 13, 15));
}

}  // namespace
}  // namespace qestrel
