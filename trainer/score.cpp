#include "trainer/score.h"

#include <optional>

#include "support/staged.h"
#include "trainer/data/qe_set.h"
#include "trainer/infer/scoring.h"

namespace qestrel {
namespace {

// Gives `visit` the files' pairs, some thousands at a time.
void read_pairs(const ScoreOptions& options, Encoder& encoder,
                const std::function<void(std::span<const Pair>)>& visit) {
  std::vector<Pair> pairs;
  for (ParallelLines lines({options.sources, options.translations}); lines.next();) {
    pairs.push_back({encode_line(lines[0], encoder).pieces, encode_line(lines[1], encoder).pieces});
    if (pairs.size() < 8192) continue;
    visit(pairs);
    pairs.clear();
  }
  if (!pairs.empty()) visit(pairs);
}

}  // namespace

void score(const ScoreOptions& options, const World& world) {
  const StoredModel stored(options.model);
  if (!stored.config.estimator) {
    throw InputError("{} is pretrained only and cannot score; make an estimator of it with qestrel finetune",
                     options.model.string());
  }
  Encoder encoder(stored.vocabulary);
  // Reading is quick beside scoring, so a fault on the last line is found before any score is written.
  if (!is_pipe(options.sources) && !is_pipe(options.translations)) {
    read_pairs(options, encoder,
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
  read_pairs(options, encoder, [&](std::span<const Pair> pairs) {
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
