#include "trainer/calibrate.h"

#include <fmt/format.h>

#include "eval/tag_metrics.h"
#include "shard/normalise.h"
#include "support/text.h"

namespace qestrel {

Calibration calibrate(const std::vector<Estimate>& estimates, const QeText& dev, const ByKind<bool>& kinds,
                      const World& world) {
  constexpr size_t kMostPoints = 20'000;
  Calibration calibration;
  for (size_t i = 0; i < estimates.size(); i += (estimates.size() + kMostPoints - 1) / kMostPoints) {
    calibration.points.push_back(
        {estimates[i].score, dev.labels[i], std::ssize(split(dev.pairs[i].translation.text))});
  }
  std::vector<double> ratios;
  ratios.reserve(dev.pairs.size());
  for (const auto& [source, translation] : dev.pairs)
    ratios.push_back(length_ratio(normalise(source.text), normalise(translation.text)));
  std::ranges::sort(ratios);
  calibration.least_ratio = ratios[ratios.size() / 200];
  calibration.most_ratio = ratios[ratios.size() - 1 - ratios.size() / 200];
  for (const TagKind kind : kTagKinds) {
    if (!kinds[kind]) continue;
    const PooledTags pooled(estimates, dev.tags, kind);
    const double threshold = calibration.thresholds[kind] = best_threshold(pooled.bad, pooled.gold);
    const Confusion counts = Confusion::of(pooled.gold, tags_at(pooled.bad, threshold));
    world.tell(fmt::format("Tags for {} are BAD from a probability of {:.3f}{}.", kTagKindNames[kind],
                           threshold,
                           pooled.gold.empty() ? ", untuned, since the dev set has none"
                                               : fmt::format(": F1-mult {:.4f} and MCC {:.4f} on dev",
                                                             counts.f1_mult(), counts.mcc().value_or(0))));
  }
  return calibration;
}

}  // namespace qestrel
