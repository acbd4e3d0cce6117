#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "shard/make_shards.h"
#include "shard/pair.h"
#include "support/error.h"

namespace qestrel {

Action shard_command(Options& options) {
  auto shard = std::make_shared<ShardOptions>();
  shard->threads = allowed_cores();
  add_languages(options, shard->languages);
  options
      .paths("corpus", "PATH", shard->corpora,
             "The prefix of two text files, perhaps compressed, or a .mo file")
      .required();
  options.paths("post-edits", "PREFIX", shard->post_edits, "QE sets whose .src and .pe are one more corpus");
  options.paths("dev", "PATH", shard->dev, "Corpora to validate on; their sources are kept out of training");
  options.paths("exclude", "FILE", shard->exclude, "More source sentences to keep out of training");
  options.path("out", "DIR", shard->out, "The folder to make").required();
  options.path("vocab", "FILE", shard->vocabulary, "A SentencePiece model to use");
  auto& size =
      options.integer("vocab-size", shard->vocabulary_size, {8, 1e6}, "Or the most pieces of a new one");
  size.store = [shard, store = size.store](const Arguments& words) {
    if (!shard->vocabulary.empty()) throw InputError("give --vocab or --vocab-size, not both");
    store(words);
  };
  options.integer("max-pieces", shard->max_pieces, {1, kMaxPieces}, "Drop a pair if a side has more");
  options.integer("threads", shard->threads, {1, 4096}, "They do not change the shards");
  return {.run = [shard](const World& world) { world.on_root_at_length([&] { make_shards(*shard); }); },
          .check = [shard](const Action::Ready& ready) { check_inputs(*shard, ready); },
          .finished = [shard] { return has_finished(*shard); }};
}

}  // namespace qestrel
