#include "trainer/ensemble.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "eval/ensemble_weights.h"
#include "eval/metrics.h"
#include "eval/tag_metrics.h"
#include "support/hash.h"
#include "support/staged.h"
#include "trainer/calibrate.h"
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
  QeText dev = read_qe_text(options.dev_set, options.read, /*tags=*/true);

  Json settings() const {
    std::vector<std::string> checksums;
    checksums.reserve(members.size());
    for (const StoredModel& member : members) checksums.push_back(member.config.weights_checksum);
    return {{"the checksums of --model", checksums},
            {"the checksum of --dev", dev.checksum()},
            {"--tag-scores", options.tag_scores ? Json(true) : Json()}};
  }

  bool has_finished() const {
    return holds_already(options.out / kFileName, kFormat, settings(), "an ensemble");
  }
};

using Estimates = std::vector<std::vector<Estimate>>;  // [member, pair]

// Among the members that stay and have such tags: tuned as the scores' weights are, or without gold tags, in
// proportion to those.
void weigh_tags(TagKind kind, const Inputs& inputs, const Estimates& estimates,
                std::vector<ModelPart>& parts) {
  std::vector<ModelPart*> taggers;
  std::vector<std::vector<double>> probabilities;
  std::vector<double> gold;
  double total = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i].weight == 0 || !inputs.members[i].config.tags[kind]) continue;
    const PooledTags pooled(estimates[i], inputs.dev.tags, kind);
    probabilities.emplace_back(pooled.bad.begin(), pooled.bad.end());
    gold.assign(pooled.gold.begin(), pooled.gold.end());
    taggers.push_back(&parts[i]);
    total += parts[i].weight;
  }
  const std::vector<double> tuned = gold.empty() ? gold : ensemble_weights(probabilities, gold);
  const bool usable = std::ranges::any_of(tuned, [](double weight) { return weight > 0; });
  for (size_t i = 0; i < taggers.size(); ++i)
    taggers[i]->tag_weights[kind] = usable ? tuned[i] : taggers[i]->weight / total;
}

std::vector<ModelPart> tuned_parts(const Inputs& inputs, const Estimates& estimates) {
  std::vector<std::vector<double>> scores;  // Two rows for each member; a constant one gets no weight
  for (size_t i = 0; i < estimates.size(); ++i) {
    const ModelConfig& member = inputs.members[i].config;
    scores.push_back(scores_of(estimates[i]));
    std::vector<double>& by_tags = scores.emplace_back(estimates[i].size());
    if (!inputs.options.tag_scores || !member.tags[kWords]) continue;
    std::ranges::transform(estimates[i], by_tags.begin(),
                           [&](const Estimate& estimate) { return score_by_tags(estimate, member.labels); });
  }
  const std::vector<double> weights = ensemble_weights(scores, inputs.dev.labels);
  std::vector<ModelPart> parts;
  for (size_t i = 0; i < estimates.size(); ++i) {
    const double weight = weights[2 * i] + weights[2 * i + 1];
    parts.push_back({.folder = fmt::format("member-{}", i + 1),
                     .checksum = inputs.members[i].config.weights_checksum,
                     .weight = weight,
                     .tag_share = weight > 0 ? weights[2 * i + 1] / weight : 0});
  }
  if (std::ranges::max(parts, {}, &ModelPart::weight).weight == 0) {
    throw InputError("no member's scores rise with the labels of {}, so no weights can be tuned",
                     inputs.options.dev_set.string());
  }
  for (const TagKind kind : kTagKinds) weigh_tags(kind, inputs, estimates, parts);
  return parts;
}

ByKind<bool> tag_kinds(const std::vector<ModelPart>& parts) {
  ByKind<bool> kinds;
  for (const TagKind kind : kTagKinds) {
    kinds[kind] =
        std::ranges::any_of(parts, [&](const ModelPart& part) { return part.tag_weights[kind] > 0; });
  }
  return kinds;
}

// Members without weight are left out, so that scoring does not pay for them.
void write_ensemble(const Inputs& inputs, const std::vector<ModelPart>& parts, const Calibration& calibration,
                    const Json& report) {
  std::vector<double> weights(parts.size());
  std::ranges::transform(parts, weights.begin(), &ModelPart::weight);
  Staged staged(inputs.options.out);
  const fs::path& folder = staged.make_folder();
  ModelConfig config = {
      .architecture = &kEnsemble, .estimator = true, .labels = {0, 0}, .tags = tag_kinds(parts)};
  uint64_t checksum = hash_values<double>(weights);
  for (size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] == 0) continue;
    const ModelConfig& member = inputs.members[i].config;
    config.parts.push_back(parts[i]);
    inputs.members[i].copy_to(folder / config.parts.back().folder);
    config.labels = {config.labels.low + weights[i] * member.labels.low,
                     config.labels.high + weights[i] * member.labels.high, member.labels.higher_is_better};
    if (!member.languages.empty()) config.languages = member.languages;
    checksum = hash_text(member.weights_checksum, checksum);
  }
  config.weights_checksum = to_hex(checksum);
  config.write(folder);
  calibration.write(folder);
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
  Estimates estimates;
  estimates.reserve(inputs.members.size());
  for (const StoredModel& member : inputs.members) {
    const auto scorer = open_scorer(member, compute);
    for (const SegmentPair& pair : inputs.dev.pairs) scorer->check(pair);
    estimates.push_back(scorer->estimate(inputs.dev.pairs, member.config.tags, world));
  }

  const std::vector<ModelPart> parts = tuned_parts(inputs, estimates);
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
  std::vector<Estimate> means(inputs.dev.labels.size());
  for (size_t member = 0; member < parts.size(); ++member) {
    add_row(options.members[member], parts[member].weight, scores_of(estimates[member]));
    add_member(means, estimates[member], parts[member], inputs.members[member].config.labels);
  }
  add_row("the ensemble", 1, scores_of(means));
  const Calibration calibration = calibrate(means, inputs.dev, tag_kinds(parts), world);
  world.on_root_at_length([&] { write_ensemble(inputs, parts, calibration, report); });
  world.tell(fmt::format("Wrote {}.", options.out.string()));
}

}  // namespace qestrel
