#include "trainer/ensemble.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "eval/ensemble_weights.h"
#include "eval/metrics.h"
#include "support/hash.h"
#include "support/staged.h"
#include "trainer/data/qe_text.h"
#include "trainer/infer/scorer.h"

namespace qestrel {
namespace {

constexpr Format kFormat = {"qestrel ensemble", 1};
constexpr const char* kFileName = "ensemble.json";

std::string in_words(const LabelScale& labels) {
  return fmt::format("from {:g} to {:g}, {} is better", labels.low, labels.high,
                     labels.higher_is_better ? "higher" : "lower");
}

// Training sets of one kind differ a little in their lowest and highest labels.
bool are_alike(const LabelScale& a, const LabelScale& b) {
  const double shared = std::min(a.high, b.high) - std::max(a.low, b.low);
  return a.higher_is_better == b.higher_is_better &&
         2 * shared >= std::max(a.high, b.high) - std::min(a.low, b.low);
}

void require_alike(const StoredModel& a, const StoredModel& b) {
  if (!are_alike(a.config.labels, b.config.labels)) {
    throw InputError("{} scores {}, but {} {}; an ensemble's members need one scale", a.folder.string(),
                     in_words(a.config.labels), b.folder.string(), in_words(b.config.labels));
  }
  if (!a.config.languages.empty() && !b.config.languages.empty() &&
      a.config.languages != b.config.languages) {
    throw InputError("{} is for {}, but {} is for {}; an ensemble's members need the same languages",
                     a.folder.string(), fmt::join(a.config.languages, "-"), b.folder.string(),
                     fmt::join(b.config.languages, "-"));
  }
}

std::vector<StoredModel> open_members(const std::vector<fs::path>& paths) {
  std::vector<StoredModel> members;
  for (const fs::path& path : paths) {
    const StoredModel member(path);
    member.require_estimator();
    for (const StoredModel& earlier : members) require_alike(earlier, member);
    members.push_back(member);
  }
  return members;
}

struct Inputs {
  const EnsembleOptions& options;
  std::vector<StoredModel> members = open_members(options.members);
  QeText dev = read_qe_text(options.dev_set, options.read, /*tags=*/false);

  Json settings() const {
    std::vector<std::string> checksums;
    checksums.reserve(members.size());
    for (const StoredModel& member : members) checksums.push_back(member.config.weights_checksum);
    return {{"the checksums of --model", checksums}, {"the checksum of --dev", dev.checksum()}};
  }

  bool has_finished() const {
    const bool exists = fs::exists(options.out / kFileName);
    if (exists) {
      require_same_settings(options.out, read_stored(options.out / kFileName, kFormat)["settings"],
                            settings());
    }
    if (!exists) require_unused(options.out, "an ensemble");
    return exists;
  }
};

// Members without weight are left out, so that scoring does not pay for them.
void write_ensemble(const Inputs& inputs, const std::vector<double>& weights, const Json& report) {
  Staged staged(inputs.options.out);
  const fs::path& folder = staged.make_folder();
  ModelConfig config = {.architecture = Architecture::kEnsemble, .estimator = true, .labels = {0, 0}};
  uint64_t checksum = hash_values<double>(weights);
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    const ModelConfig& member = inputs.members[i].config;
    config.parts.push_back({fmt::format("member-{}", i + 1), member.weights_checksum, weights[i]});
    inputs.members[i].copy_to(folder / config.parts.back().folder);
    config.labels = {config.labels.low + weights[i] * member.labels.low,
                     config.labels.high + weights[i] * member.labels.high, member.labels.higher_is_better};
    if (!member.languages.empty()) config.languages = member.languages;
    checksum = hash_text(member.weights_checksum, checksum);
  }
  config.weights_checksum = to_hex(checksum);
  config.write(folder);
  write_stored(folder / kFileName, kFormat, {{"settings", inputs.settings()}, {"on_dev", report}});
  staged.commit();
}

}  // namespace

bool has_finished(const EnsembleOptions& options) { return Inputs{options}.has_finished(); }

void make_ensemble(const EnsembleOptions& options, const World& world) {
  options.read.require_among({options.dev_set});
  const Inputs inputs{options};
  if (world.root_says([&] { return inputs.has_finished(); }))
    return world.tell(fmt::format("{} holds this ensemble already.", options.out.string()));
  const Compute compute = open_compute(options.compute, world);
  std::vector<std::vector<double>> scores;
  scores.reserve(inputs.members.size());
  for (const StoredModel& member : inputs.members) {
    const auto scorer = open_scorer(member, compute);
    for (const SegmentPair& pair : inputs.dev.pairs) scorer->check(pair);
    scores.push_back(scorer->score(inputs.dev.pairs, world));
  }

  const std::vector<double> weights = ensemble_weights(scores, inputs.dev.labels);
  if (std::ranges::max(weights) == 0) {
    throw InputError("no member's scores rise with the labels of {}, so no weights can be tuned",
                     options.dev_set.string());
  }
  Json report = Json::array();
  world.tell("   weight   Pearson       MAE  on dev");
  const auto add_row = [&](const std::string& name, double weight, const std::vector<double>& values) {
    const Metrics metrics = evaluate({inputs.dev.labels}, {values});
    report.push_back(
        {{"model", name}, {"weight", weight}, {"pearson", metrics.pearson}, {"mae", metrics.mae}});
    world.tell(fmt::format("{:9.4f} {:>9} {:9.4f}  {}", weight,
                           metrics.pearson ? fmt::format("{:.4f}", *metrics.pearson) : "undefined",
                           metrics.mae, name));
  };
  std::vector<double> means(inputs.dev.labels.size());
  for (size_t member = 0; member < scores.size(); ++member) {
    add_row(options.members[member], weights[member], scores[member]);
    for (size_t i = 0; i < means.size(); ++i) means[i] += weights[member] * scores[member][i];
  }
  add_row("the ensemble", 1, means);
  world.on_root_at_length([&] { write_ensemble(inputs, weights, report); });
  world.tell(fmt::format("Wrote {}.", options.out.string()));
}

}  // namespace qestrel
