#include "trainer/score.h"

#include <optional>

#include "shard/clean.h"
#include "support/staged.h"
#include "trainer/data/qe_set.h"
#include "trainer/infer/scoring.h"

namespace qestrel {
namespace {

// A pair of a corpus that cannot be scored is no reason to stop: it gets the worst score, by an empty side.
Pair encode_noisy(const RawPair& text, Fate fate, Encoder& encoder) {
  Pair pair;
  const bool is_readable = fate != Fate::kIncomplete && fate != Fate::kInvalid && fate != Fate::kTooLong;
  if (is_readable) pair = {encoder.encode(text.source).pieces, encoder.encode(text.target).pieces};
  const bool fits = std::max(std::ssize(pair.source), std::ssize(pair.target)) <= kMaxPieces;
  return is_readable && fits ? pair : Pair{{0}, {}};
}

// Gives `visit` the files' pairs, some thousands at a time.
void read_pairs(const ScoreOptions& options, const ModelConfig& config, Encoder& encoder,
                const std::function<void(std::span<const Pair>)>& visit) {
  std::vector<Pair> pairs;
  const auto add = [&](Pair pair) {
    pairs.push_back(std::move(pair));
    if (pairs.size() < 8192) return;
    visit(pairs);
    pairs.clear();
  };
  if (options.corpus.empty()) {
    read_translations(options.sources, options.translations, options.read, [&](const QeRow& row) {
      add({encode_line(row.source, encoder).pieces, encode_line(row.translation, encoder).pieces});
    });
  } else {
    if (config.languages.size() != 2)
      throw InputError("the model does not name its languages; give --src and --mt");
    clean_corpus(find_corpus(options.corpus, {config.languages[0], config.languages[1]}, options.read), {}, 1,
                 [&](const RawPair& text, Fate fate) { add(encode_noisy(text, fate, encoder)); });
  }
  if (!pairs.empty()) visit(pairs);
}

}  // namespace

void require_sound(const ScoreOptions& options) {
  if (options.sources.empty() == options.corpus.empty() ||
      (!options.corpus.empty() && !options.translations.empty()))
    throw InputError("give --src and --mt, or a table as --src, or --corpus");
  options.read.require_among({options.sources, options.translations, options.corpus});
}

void score(const ScoreOptions& options, const World& world) {
  require_sound(options);
  const StoredModel stored(options.model);
  if (!stored.config.estimator) {
    throw InputError("{} is pretrained only and cannot score; make an estimator of it with qestrel finetune",
                     options.model.string());
  }
  Encoder encoder(stored.vocabulary);
  // Reading is quick beside scoring, so a fault on the last line is found before any score is written.
  if (!is_pipe(options.sources) && !is_pipe(options.translations) && !is_pipe(options.corpus)) {
    read_pairs(options, stored.config, encoder,
               [&](std::span<const Pair>) { world.watchdog().waiting_for("the text to be read"); });
  } else if (world.size() > 1) {
    throw InputError("several ranks cannot share a pipe; give --src and --mt as files");
  }
  Estimator estimator(stored.config, open_compute(options.compute, world));
  estimator.parameters().load(stored.verified_weights());
  if (world.size() == 1) world.watchdog().set_limit(0);  // A pipe may be silent for any time

  std::optional<Staged> staged;
  std::optional<File> out;
  world.on_root([&] {
    if (fs::is_directory(options.out)) throw InputError("--out {} is a folder", options.out.string());
    if (!options.out.empty()) staged.emplace(options.out);
    out = staged ? File::create(staged->path()) : File::standard_output();
  });
  read_pairs(options, stored.config, encoder, [&](std::span<const Pair> pairs) {
    const std::vector<double> scores = score_pairs(estimator, pairs, world);
    if (!out) return;
    for (const double value : scores) out->write(fmt::format("{:.6f}\n", value));
    out->flush();
  });
  world.on_root([&] {
    if (staged) staged->commit();
  });
}

}  // namespace qestrel
