#include "trainer/infer/int8.h"

#include "eval/metrics.h"
#include "support/hash.h"
#include "trainer/infer/estimates.h"

namespace qestrel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Int8Trial, pairs, agreement, pearson_change)

namespace {

constexpr Format kFormat = {"qestrel int8 trial", 1};

double pearson(const std::vector<double>& a, const std::vector<double>& b) {
  return evaluate({a}, {b}).pearson.value_or(0);
}

}  // namespace

// The columns that calibration looks for are large for any pieces. Fixed ones keep the user's text out of it.
void prepare_int8(Estimator& estimator) {
  if (!estimator.parameters().how().int8) return;
  std::vector<Pair> sample(1);
  for (uint64_t i = 0; i < 28; ++i) {
    (i % 2 == 0 ? sample[0].source : sample[0].target)
        .push_back(int32_t(mix(1, i) % estimator.config().vocabulary_size));
  }
  estimator.parameters().calibrate([&] { estimator.estimate(sample); });
}

Int8Trial Int8Trial::run(Estimator& trained, const Vocabulary& vocabulary, std::span<const Pair> dev,
                         const std::vector<double>& scores, const World& world) {
  std::vector<Pair> pairs;
  std::vector<double> labels;
  std::vector<double> full;
  for (size_t i = 0; i < dev.size(); i += (dev.size() + 999) / 1000) {
    if (dev[i].has_empty_side()) continue;
    pairs.push_back(dev[i]);
    labels.push_back(dev[i].label);
    full.push_back(scores.at(i));
  }
  if (pairs.size() < 20) return {std::ssize(pairs)};  // Too few to tell
  const auto rounded = trained.config().architecture->estimator(
      trained.config(), vocabulary, {at::kCPU, cpu_backend().fastest_type(), /*fixed=*/true, /*int8=*/true},
      {});
  rounded->parameters().fix_to(trained.parameters());
  prepare_int8(*rounded);
  const std::vector<double> quick = scores_of(estimate_pairs(*rounded, pairs, {}, world));
  return {std::ssize(pairs), pearson(full, quick), pearson(labels, quick) - pearson(labels, full)};
}

Int8Trial Int8Trial::of(const StoredModel& model) {
  const fs::path path = model.folder / ModelConfig::kInt8Name;
  return fs::exists(path) ? read_stored_as<Int8Trial>(path, kFormat) : Int8Trial();
}

void Int8Trial::write(const fs::path& model_folder) const {
  write_stored(model_folder / ModelConfig::kInt8Name, kFormat, *this);
}

}  // namespace qestrel
