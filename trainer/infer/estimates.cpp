#include "trainer/infer/estimates.h"

#include <algorithm>
#include <iterator>

#include "trainer/data/piece_tags.h"

namespace qestrel {
namespace {

Estimate uniform(const Pair& pair, const ByKind<bool>& kinds, double score, float bad) {
  Estimate estimate = {score};
  for (const TagKind kind : kTagKinds) {
    if (kinds[kind])
      estimate.bad[kind].assign(pair.places(kind), kind == kGaps && pair.source.empty() ? 0 : bad);
  }
  return estimate;
}

// Each rank has zeros for the shares of the others.
void sum_over_ranks(std::vector<Estimate>& estimates, const World& world) {
  const auto for_each_number = [&](const auto& visit) {
    for (Estimate& estimate : estimates) {
      visit(estimate.score);
      for (Probabilities& bad : estimate.bad) std::ranges::for_each(bad, visit);
    }
  };
  std::vector<double> numbers;
  for_each_number([&](double number) { numbers.push_back(number); });
  world.sum(numbers);
  auto next = numbers.begin();
  for_each_number([&]<class T>(T& number) { number = T(*next++); });
}

}  // namespace

std::vector<Estimate> estimate_pairs(const Estimator& estimator, std::span<const Pair> pairs,
                                     const ByKind<bool>& kinds, const World& world) {
  std::vector<Pair> filled;
  std::ranges::remove_copy_if(pairs, std::back_inserter(filled), &Pair::has_empty_side);
  // A CPU is fastest while a pass stays in its cache.
  const int64_t pass_tokens =
      std::min<int64_t>(estimator.pass_tokens(), estimator.device().is_cpu() ? 2048 : 1 << 17);
  std::vector<Estimate> computed;
  computed.reserve(filled.size());
  for (const Pair& pair : filled) computed.push_back(uniform(pair, kinds, 0, 0));
  const auto passes = passes_of_rank(filled, world.rank(), world.size(), pass_tokens);
  backend_for(estimator.device()).run_tasks(passes.size(), [&](size_t i) {
    world.watchdog().waiting_for("the ranks' scores");
    std::ranges::move(estimator.estimate(passes[i].pairs, kinds),
                      computed.begin() + int64_t(passes[i].first));
  });
  sum_over_ranks(computed, world);

  const LabelScale& labels = estimator.config().labels;
  std::vector<Estimate> estimates;
  auto next = computed.begin();
  for (const Pair& pair : pairs) {
    const double by_rule = pair.tokens() == 0 ? labels.best() : labels.worst();
    estimates.push_back(pair.has_empty_side() ? uniform(pair, kinds, by_rule, 1) : std::move(*next++));
  }
  return estimates;
}

std::vector<Estimate> estimate_text(const Estimator& estimator, Tokeniser& tokeniser,
                                    const std::vector<SegmentPair>& pairs, const ByKind<bool>& kinds,
                                    const World& world) {
  std::vector<std::array<Sentence, 2>> sentences;
  std::vector<Pair> encoded;
  encoded.reserve(pairs.size());
  // The limit is on the user's text, and a pseudo-reference may be longer.
  for (const auto& [source, translation] : pairs) {
    auto& both =
        sentences.emplace_back(std::array{tokeniser.encode(source.text), tokeniser.encode(translation.text)});
    encoded.push_back({std::move(both[0].pieces), std::move(both[1].pieces)});
  }
  std::vector<Estimate> estimates = estimate_pairs(estimator, encoded, kinds, world);
  for (size_t i = 0; i < estimates.size(); ++i)
    estimates[i].bad = probabilities_of_words(estimates[i].bad, kinds, sentences[i][0], sentences[i][1]);
  return estimates;
}

}  // namespace qestrel
