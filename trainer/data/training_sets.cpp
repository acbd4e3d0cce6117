#include "trainer/data/training_sets.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "shard/normalise.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

std::vector<std::string> sources_of(const QeText& text) {
  std::vector<std::string> sources;
  sources.reserve(text.pairs.size());
  for (const SegmentPair& pair : text.pairs) sources.push_back(normalise(pair.source.text));
  return sources;
}

void require_fitting(const QeText& set, const LabelScale& scale, const std::string& training_set) {
  if (set.label_kind.derived && scale.higher_is_better) {
    throw InputError("{} has no labels but HTER from its post-edits, so --higher-is-better is wrong",
                     set.name);
  }
  if (set.label_kind.derived && (scale.low != 0 || scale.high != 1)) {
    throw InputError("{} has no labels but HTER from its post-edits, and those of {} go from {:g} to {:g}",
                     set.name, training_set, scale.low, scale.high);
  }
  if (set.label_kind.higher_is_better && !scale.higher_is_better) {
    throw InputError(
        "the column {} of {} measures quality; if the labels of {} do too, give --higher-is-better",
        excerpt(set.label_kind.column), set.name, training_set);
  }
}

}  // namespace

std::vector<std::string> names_of(const ByKind<bool>& kinds) {
  std::vector<std::string> names;
  for (const TagKind kind : kTagKinds) {
    if (kinds[kind]) names.emplace_back(kTagKindNames[kind]);
  }
  return names;
}

TrainingSets::TrainingSets(const TrainingSetOptions& options, const WantedTags& wanted) {
  std::vector<fs::path> sets = options.tests;
  sets.insert(sets.end(), {options.train, options.dev});
  sets.append_range(options.synthetic);
  sets.append_range(options.excluded);
  options.read.require_among(sets);

  SourceSet excluded;
  for (const fs::path& path : options.excluded) {
    read_sources(find_sources(path, {}, options.read),
                 [&](const std::string& source) { excluded.add(source); });
  }

  const bool tagged = wanted.kinds != ByKind<bool>{};
  train = read_qe_text(options.train, options.read, tagged);
  if (!options.excluded.empty()) leave_out(excluded);
  train.keep_tags(wanted.derived || !train.has_derived_tags ? wanted.kinds : ByKind<bool>{});
  dev = options.hold_out > 0 ? train.hold_out(options.hold_out)
                             : read_qe_text(options.dev, options.read, tagged);
  tags = train.tag_kinds();
  scale = train.scale(options.higher_is_better || train.label_kind.higher_is_better);
  for (const QeText* set : {&train, &dev}) require_fitting(*set, scale, train.name);

  held_out_.push_back({"dev sources", sources_of(dev)});
  for (const fs::path& path : options.tests) {
    HeldOut& test = held_out_.emplace_back(HeldOut{"sources of " + path.string()});
    read_sources(find_sources(path, {}, options.read),
                 [&](std::string source) { test.sources.push_back(std::move(source)); });
  }
  for (const fs::path& path : options.synthetic) mix_in(path, options.read, excluded);
}

void TrainingSets::leave_out(const SourceSet& excluded) {
  QeText kept = {
      .name = train.name, .label_kind = train.label_kind, .has_derived_tags = train.has_derived_tags};
  for (size_t i = 0; i < train.pairs.size(); ++i) {
    if (!excluded.contains(normalise(train.pairs[i].source.text))) kept.append_row(train, i);
  }
  if (kept.pairs.empty())
    throw InputError("--exclude leaves none of the pairs of {} to train on", train.name);
  excluded_pairs_ = std::ssize(train.pairs) - std::ssize(kept.pairs);
  train = std::move(kept);
}

// But for the excluded, dev and test sources, and with HTER stretched over the labels' scale.
void TrainingSets::mix_in(const fs::path& path, const ReadOptions& options, SourceSet held_out) {
  for (const HeldOut& set : held_out_) {
    for (const std::string& source : set.sources) held_out.add(source);
  }
  QeText more = read_qe_text(path, options, /*tags=*/true);
  more.keep_tags(tags);
  for (size_t i = 0; i < more.pairs.size(); ++i) {
    if (more.labels[i] < 0 || more.labels[i] > 1) {
      throw InputError("{}: a --synthetic set needs HTER from 0 to 1 as its labels",
                       more.pairs[i].source.where);
    }
    more.labels[i] = std::lerp(scale.best(), scale.worst(), more.labels[i]);
    if (held_out.contains(normalise(more.pairs[i].source.text))) continue;
    train.append_row(more, i);
    ++synthetic_pairs_;
  }
}

std::string TrainingSets::description() const {
  const int64_t empty = std::ranges::count_if(train.pairs, [](const SegmentPair& pair) {
    return normalise(pair.source.text).empty() || normalise(pair.translation.text).empty();
  });
  std::string said = with_commas(std::ssize(train.pairs) - empty) + " training pairs";
  if (synthetic_pairs_ > 0) said += fmt::format(" ({} synthetic)", with_commas(synthetic_pairs_));
  if (!train.label_kind.column.empty())
    said += ", labelled by the column " + excerpt(train.label_kind.column);
  if (train.label_kind.derived) said += ", labelled by HTER against their post-edits";
  if (tags != ByKind<bool>{}) {
    said += fmt::format(", with tags for {}{}", fmt::join(names_of(tags), " and "),
                        train.has_derived_tags ? " from the post-edits" : "");
  }
  said += empty > 0 ? fmt::format(", and {} left out for an empty side.", with_commas(empty)) : ".";
  if (excluded_pairs_ > 0) said += fmt::format(" --exclude took out {}.", with_commas(excluded_pairs_));
  SourceSet seen;
  for (const std::string& source : sources_of(train)) seen.add(source);
  for (const auto& [name, sources] : held_out_) {
    const int64_t shared =
        std::ranges::count_if(sources, [&](const std::string& source) { return seen.contains(source); });
    said += fmt::format(" {} of the {} {} occur among them.", with_commas(shared),
                        with_commas(std::ssize(sources)), name);
  }
  return said + (scale.higher_is_better ? " A higher label is better." : " A lower label is better.");
}

}  // namespace qestrel
