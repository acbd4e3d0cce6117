#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "cluster/world.h"
#include "launch/options.h"

namespace qestrel {

// Does a command's work, once its options are parsed. Every rank calls it.
using Action = std::function<void(const World&)>;

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  Action (*declare)(Options& options);  // Adds the options, bound to fields that the action owns
};

std::span<const Command> commands();
const Command& find_command(std::string_view name);

Action shard_command(Options& options);
Action synthesize_command(Options& options);
Action pretrain_command(Options& options);
Action finetune_command(Options& options);
Action score_command(Options& options);
Action eval_command(Options& options);
Action inspect_command(Options& options);
Action run_command(Options& options);

// Writes a result to standard output, and throws if it cannot.
void print_result(std::string_view text);

}  // namespace qestrel
