#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "shard/make_shards.h"
#include "shard/pair.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

void add_filter_options(Options& options, FilterOptions& filter) {
  add_per_input(options, "weight", {"X"}, filter.weight,
                "Repeats a corpus, or below 1 takes that share of it", [](const std::string& word) {
                  const double weight = parse_number(word).value_or(0);
                  if (weight <= 0 || weight > 1000)
                    throw InputError("--weight takes a number over 0, up to 1000, not {}", excerpt(word));
                });
  add_per_input(options, "scores", {"FILE"}, filter.scores,
                "A number for each pair of a corpus, as score --corpus writes them");
  const auto is_number = [](const std::string& word) {
    if (!parse_number(word)) throw InputError("a limit on the scores is a number, not {}", excerpt(word));
  };
  add_per_input(options, "max-score", {"X"}, filter.max_score, "Drop a pair whose score is higher",
                is_number);
  add_per_input(options, "min-score", {"X"}, filter.min_score, "Or lower", is_number);
}

}  // namespace

Action shard_command(Options& options) {
  auto shard = std::make_shared<ShardOptions>();
  shard->threads = allowed_cores();
  add_languages(options, shard->languages).required();
  options
      .paths("corpus", "PATH", shard->corpora,
             "The prefix of two files, one file such as a table or TMX, an archive, or ARCHIVE/PREFIX")
      .required();
  options.paths("post-edits", "PREFIX", shard->post_edits, "QE sets whose .src and .pe are one more corpus");
  options.paths("dev", "PATH", shard->dev, "Corpora to validate on; their sources are kept out of training");
  options.paths("exclude", "FILE", shard->exclude, "Text, QE sets or corpora whose sources stay out too");
  options.paths("held-out", "FILE", shard->held_out, "The same, but finished shards stand if these change");
  add_read_options(options, shard->read, {"SOURCE", "TARGET"});
  add_filter_options(options, shard->filter);
  options.path("out", "DIR", shard->out, "The folder to make").required();
  options.path("vocab", "FILE", shard->vocabulary, "A SentencePiece model to use").excludes("vocab-size");
  options.integer("vocab-size", shard->vocabulary_size, {8, 1e6}, "Or the most pieces of a new one");
  options.integer("max-pieces", shard->max_pieces, {1, kMaxPieces}, "Drop a pair if a side has more");
  options.integer("threads", shard->threads, {1, 4096}, "They do not change the shards");
  return {.run = [shard](const World& world) { world.on_root_at_length([&] { make_shards(*shard); }); },
          .check = [shard](const Action::Ready& ready) { check_inputs(*shard, ready); },
          .finished = [shard] { return has_finished(*shard); }};
}

}  // namespace qestrel
