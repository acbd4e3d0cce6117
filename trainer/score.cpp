#include "trainer/score.h"

#include <unistd.h>

#include "shard/clean.h"
#include "shard/qe_files.h"
#include "support/output_file.h"
#include "support/text.h"
#include "trainer/infer/line_work.h"
#include "trainer/infer/scorer.h"
#include "trainer/infer/verdict_files.h"

namespace qestrel {
namespace {

// A pair of a corpus that cannot be scored is no reason to stop: it gets the worst score, by an empty side.
SegmentPair scorable(const RawPair& text, bool is_text, Scorer& scorer) {
  SegmentPair worst = {{".", "", text.line}, {}};
  if (!is_text) return worst;
  try {
    SegmentPair pair = {{with_plain_spaces(text.source), "", text.line}, {with_plain_spaces(text.target)}};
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

std::vector<fs::path> outputs_of(const ScoreOptions& options) {
  const VerdictOptions& more = options.verdicts;
  return {options.out, more.tags, more.source_tags, more.review, more.submission};
}

}  // namespace

void require_sound(const ScoreOptions& options) {
  if (options.sources.empty() == options.corpus.empty() ||
      (!options.corpus.empty() && !options.translations.empty()))
    throw InputError("give --src and --mt, or a table as --src, or --corpus");
  options.read.require_among({options.sources, options.translations, options.corpus});
  require_apart(outputs_of(options), {options.sources, options.translations, options.corpus});
}

void require_corpus_apart(const ScoreOptions& options, const ModelConfig& config) {
  if (options.corpus.empty()) return;
  std::vector<fs::path> files;
  for (const TextFile& file : find_corpus(options.corpus, languages_of(options, config), options.read).files)
    files.push_back(file.path);
  require_apart(outputs_of(options), files);
}

void score(const ScoreOptions& options, const World& world) {
  require_sound(options);
  const StoredModel stored(options.model);
  require_corpus_apart(options, stored.config);
  const auto scorer = open_scorer(stored, open_inference(options.compute, world));
  const Verdicts verdicts(options.verdicts, stored,
                          !world.launched() && options.out.empty() && isatty(STDOUT_FILENO) != 0);
  if (options.verdicts.triage) world.tell(verdicts.triage_summary());
  std::optional<VerdictFiles> files;
  world.on_root([&] { files.emplace(options.verdicts, verdicts); });
  const auto read = [&](const ReadOptions& how, const std::function<void(SegmentPair)>& visit) {
    if (options.corpus.empty()) {
      return read_translations(options.sources, options.translations, how, [&](const QeRow& row) {
        visit({segment_of(row.source), segment_of(row.translation)});
      });
    }
    read_as_written(find_corpus(options.corpus, languages_of(options, stored.config), how),
                    [&](const RawPair& text, bool is_text) { visit(scorable(text, is_text, *scorer)); });
  };
  const auto results = [&](const std::vector<SegmentPair>& pairs) {
    const std::vector<Estimate> estimates = scorer->estimate(pairs, verdicts.kinds(), world);
    if (files) files->add(pairs, estimates);
    std::vector<std::string> lines(pairs.size());
    for (size_t i = 0; i < pairs.size(); ++i) lines[i] = verdicts.line(pairs[i], estimates[i]);
    return lines;
  };
  write_results<SegmentPair>(
      {.options = options.read,
       .read = read,
       .from_pipe = is_pipe(options.sources) || is_pipe(options.translations) || is_pipe(options.corpus),
       .check =
           [&](const SegmentPair& pair) {
             if (options.corpus.empty()) scorer->check(pair);
           },
       .results = results},
      options.out, world);
  world.on_root_at_length([&] {
    if (files) files->commit();
  });
}

}  // namespace qestrel
