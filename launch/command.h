#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "cluster/world.h"
#include "launch/options.h"

namespace qestrel {

// What a command does, once its options are parsed.
struct Action {
  using Ready = std::function<bool(const std::filesystem::path&)>;

  std::function<void(const World&)> run;  // Every rank calls it

  // These serve recipes, and may be null. They throw InputError for what `run` would refuse.
  std::function<void(const Ready&)> check;  // Reads those of its inputs that no earlier stage has yet to make
  std::function<bool()> finished;           // Called only if that is all of them
  std::function<void(const Ready&)> fetch;  // Downloads its inputs, since compute nodes are often offline
};

// What a command needs as a stage of a recipe.
enum class Work : uint8_t {
  kNoStage,
  kSerial,        // One process, no GPU
  kScoring,       // One rank is enough
  kTraining,      // The same, and it makes checkpoints
  kLongTraining,  // As many ranks as the site gives
};

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view example;
  Action (*declare)(Options& options);  // Adds the options, bound to fields that the action owns
  Work work = Work::kNoStage;
};

std::span<const Command> commands();
const Command& find_command(std::string_view name);

Action shard_command(Options& options);
Action synthesize_command(Options& options);
Action pretrain_command(Options& options);
Action finetune_command(Options& options);
Action score_command(Options& options);
Action translate_command(Options& options);
Action ensemble_command(Options& options);
Action eval_command(Options& options);
Action hter_command(Options& options);
Action inspect_command(Options& options);
Action doctor_command(Options& options);
Action run_command(Options& options);
Action submit_command(Options& options);

std::filesystem::path program_path();

// Writes a result to standard output, and throws if it cannot.
void print_result(std::string_view text);

}  // namespace qestrel
