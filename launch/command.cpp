#include "launch/command.h"

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr std::array kCommands = {
    Command{"shard", "Clean, shuffle and encode parallel text into HDF5 shards",
            "--langs en de --corpus europarl-v7.de-en --dev newstest2016 --out shards", shard_command,
            Work::kSerial},
    Command{"pretrain", "Train word predictors or a translator on shards",
            "--shards shards --preset small --epochs 5 --out predictor", pretrain_command,
            Work::kLongTraining},
    Command{"synthesize", "Make QE sets from parallel text, by making errors on purpose",
            "--langs en de --corpus europarl-v7.de-en --out synthetic", synthesize_command, Work::kSerial},
    Command{"finetune", "Make an estimator of predictors or a Hugging Face encoder, on labelled translations",
            "--init predictor --train qe/train --dev qe/dev --out estimator", finetune_command,
            Work::kTraining},
    Command{"score", "Print a quality score for each translation",
            "--model estimator --src test.src --mt test.mt", score_command, Work::kScoring},
    Command{"translate", "Print a translation of each line", "--model translator --src test.src",
            translate_command, Work::kScoring},
    Command{"ensemble", "Join estimators into one, with weights that are tuned on a dev set",
            "--model bidirectional bert --dev qe/dev --out ensemble", ensemble_command, Work::kScoring},
    Command{"eval", "Compare scores or tags with gold labels, and systems with each other",
            "--gold test.hter --pred test.scores", eval_command, Work::kSerial},
    Command{"hter", "Print each translation's HTER against its post-edit, and tag its words",
            "--mt test.mt --pe test.pe --tags test.tags", hter_command, Work::kSerial},
    Command{"inspect", "Describe shards, a model, or how far a run or a recipe has come", "shards --json",
            inspect_command},
    Command{"doctor", "Check the devices, the kernels and the sums between ranks", "--device cuda",
            doctor_command},
    Command{"run", "Do all stages of a recipe, and skip those that are finished",
            "wmt17-quick --data data --out runs/quick", run_command},
    Command{"submit", "Queue a recipe's unfinished stages as SLURM jobs",
            "wmt17-quick --data data --site site.ini", submit_command},
};

}  // namespace

std::span<const Command> commands() { return kCommands; }

const Command& find_command(std::string_view name) {
  const auto* found = std::ranges::find(kCommands, name, &Command::name);
  if (found == kCommands.end()) throw InputError("there is no command {}; see qestrel --help", excerpt(name));
  return *found;
}

fs::path program_path() { return fs::read_symlink("/proc/self/exe"); }

void print_result(std::string_view text) {
  File out = File::standard_output();
  out.write(text);
  out.flush();
}

}  // namespace qestrel
