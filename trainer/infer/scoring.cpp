#include "trainer/infer/scoring.h"

#include <algorithm>
#include <iterator>

namespace qestrel {

std::vector<double> score_pairs(const Estimator& estimator, std::span<const Pair> pairs, const World& world) {
  std::vector<Pair> filled;
  std::ranges::remove_copy_if(pairs, std::back_inserter(filled), &Pair::has_empty_side);
  // A CPU is fastest while a pass stays in its cache.
  const int64_t pass_tokens =
      std::min<int64_t>(estimator.pass_tokens(), estimator.device().is_cpu() ? 2048 : 1 << 17);
  std::vector<double> computed(filled.size());
  const auto passes = passes_of_rank(filled, world.rank(), world.size(), pass_tokens);
  backend_for(estimator.device()).run_tasks(passes.size(), [&](size_t i) {
    world.watchdog().waiting_for("the ranks' scores");
    std::ranges::copy(estimator.score(passes[i].pairs), computed.begin() + int64_t(passes[i].first));
  });
  world.sum(computed);

  const LabelScale& labels = estimator.config().labels;
  std::vector<double> scores;
  auto next = computed.begin();
  for (const Pair& pair : pairs) {
    const double by_rule = pair.tokens() == 0 ? labels.best() : labels.worst();
    scores.push_back(pair.has_empty_side() ? by_rule : *next++);
  }
  return scores;
}

}  // namespace qestrel
