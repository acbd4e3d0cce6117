#include "trainer/score.h"

#include <unistd.h>

#include "shard/clean.h"
#include "shard/qe_files.h"
#include "support/output_file.h"
#include "trainer/infer/results.h"
#include "trainer/infer/scorer.h"

namespace qestrel {
namespace {

// A pair of a corpus that cannot be scored is no reason to stop: it gets the worst score, by an empty side.
SegmentPair scorable(const RawPair& text, Fate fate, Scorer& scorer) {
  SegmentPair worst = {{"."}, {}};
  if (fate == Fate::kIncomplete || fate == Fate::kInvalid || fate == Fate::kTooLong) return worst;
  try {
    SegmentPair pair = {{std::string(text.source)}, {std::string(text.target)}};
    scorer.check(pair);
    return pair;
  } catch (const InputError&) {
    return worst;
  }
}

Languages languages_of(const ScoreOptions& options, const ModelConfig& config) {
  if (!options.languages.source.empty()) return options.languages;
  if (config.languages.size() != 2) throw InputError("the model does not name its languages; give --langs");
  return {config.languages[0], config.languages[1]};
}

// The files of --tags and --source-tags. Only the root opens them.
class TagFiles {
 public:
  void open(const VerdictOptions& options) {
    if (!options.tags.empty()) translation_.emplace(options.tags);
    if (!options.source_tags.empty()) source_.emplace(options.source_tags);
  }

  void write(const std::vector<Estimate>& estimates, const Verdicts& verdicts) {
    if (!translation_ && !source_) return;
    std::string translation_lines;
    std::string source_lines;
    for (const Estimate& estimate : estimates) {
      const ByKind<Tags> tags = verdicts.tags(estimate);
      translation_lines += tags_line(tags[kWords], tags[kGaps]) + '\n';
      source_lines += tags_line(tags[kSourceWords]) + '\n';
    }
    if (translation_) translation_->write(translation_lines);
    if (source_) source_->write(source_lines);
  }

  void commit() {
    if (translation_) translation_->commit();
    if (source_) source_->commit();
  }

 private:
  std::optional<OutputFile> translation_;
  std::optional<OutputFile> source_;
};

}  // namespace

void require_sound(const ScoreOptions& options) {
  if (options.sources.empty() == options.corpus.empty() ||
      (!options.corpus.empty() && !options.translations.empty()))
    throw InputError("give --src and --mt, or a table as --src, or --corpus");
  options.read.require_among({options.sources, options.translations, options.corpus});
  require_apart({options.out, options.verdicts.tags, options.verdicts.source_tags},
                {options.sources, options.translations, options.corpus});
}

void score(const ScoreOptions& options, const World& world) {
  require_sound(options);
  const StoredModel stored(options.model);
  const auto scorer = open_scorer(stored, open_inference(options.compute, world));
  const Verdicts verdicts(options.verdicts, stored,
                          !world.launched() && options.out.empty() && isatty(STDOUT_FILENO) != 0);
  if (options.verdicts.triage) world.tell(verdicts.triage_summary());
  TagFiles tag_files;
  world.on_root([&] { tag_files.open(options.verdicts); });
  const auto read = [&](const ReadOptions& how, const std::function<void(SegmentPair)>& visit) {
    if (options.corpus.empty()) {
      return read_translations(options.sources, options.translations, how, [&](const QeRow& row) {
        visit({segment_of(row.source), segment_of(row.translation)});
      });
    }
    clean_corpus(find_corpus(options.corpus, languages_of(options, stored.config), how), {}, 1,
                 [&](const RawPair& text, Fate fate) { visit(scorable(text, fate, *scorer)); });
  };
  const auto results = [&](const std::vector<SegmentPair>& pairs) {
    const std::vector<Estimate> estimates = scorer->estimate(pairs, verdicts.kinds(), world);
    tag_files.write(estimates, verdicts);
    std::vector<std::string> lines(pairs.size());
    for (size_t i = 0; i < pairs.size(); ++i) lines[i] = verdicts.line(pairs[i], estimates[i]);
    return lines;
  };
  write_results<SegmentPair>(
      {.options = options.read,
       .read = read,
       .from_pipe = is_pipe(options.sources) || is_pipe(options.translations) || is_pipe(options.corpus),
       .check = [&](const SegmentPair& pair) { scorer->check(pair); },
       .results = results},
      options.out, world);
  world.on_root([&] { tag_files.commit(); });
}

}  // namespace qestrel
