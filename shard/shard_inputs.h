#pragma once

#include "shard/make_shards.h"
#include "support/stored.h"

namespace qestrel {

// The corpora that the options name.
struct ShardInputs {
  explicit ShardInputs(const ShardOptions& options);

  std::vector<Corpus> train;
  std::vector<Corpus> dev;
  std::vector<Corpus> exclude;   // Only their sources count
  std::vector<Corpus> held_out;  // The same
};

// Refuses an option that names an input which the command does not have.
void require_known_names(const ShardOptions& options);

// What decides the shards' content: the options, and the inputs' checksums.
Json settings_of(const ShardOptions& options, const ShardInputs& inputs);

// Whether the folder holds shards. Throws InputError if they have other settings, or if it holds anything
// else.
bool holds_shards(const ShardOptions& options, const std::function<Json()>& settings);

}  // namespace qestrel
