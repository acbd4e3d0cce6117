#include "launch/shared_options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "support/encoding.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {

Options::Option& add_languages(Options& options, Languages& languages) {
  const auto store = [&languages](const Arguments& words) {
    if (words.size() != 2 || words[0] == words[1])
      throw InputError("--langs takes two different languages, such as en de");
    languages = {words[0], words[1]};
  };
  return options.add({"langs", "SOURCE TARGET", "The languages, as the corpora name them", store, true});
}

void add_per_input(Options& options, const std::string& name, const Arguments& values, PerInput& field,
                   const std::string& help, const std::function<void(const std::string&)>& check) {
  const auto store = [=, &field](const Arguments& words) {
    field.set(name, words, values.size());
    for (const auto& entry : field.all()) {
      if (check) std::ranges::for_each(entry.second, check);
    }
  };
  options.add({name, fmt::format("[INPUT] {}...", fmt::join(values, " ")), help, store, true});
}

void add_encoding_option(Options& options, ReadOptions& read) {
  add_per_input(options, "encoding", {"NAME"}, read.encoding,
                "Of all text files, or of the input before it, such as latin1 or utf-16 (default UTF-8)",
                [](const std::string& name) {
                  if (!is_encoding(name)) {
                    throw InputError("--encoding takes a name such as latin1 or utf-16, not {}",
                                     excerpt(name));
                  }
                });
}

void add_read_options(Options& options, ReadOptions& read, const Arguments& columns) {
  add_encoding_option(options, read);
  add_per_input(options, "columns", columns, read.columns,
                "Of all tables, or of the input before them, by name or by number from 1");
}

void add_compute_options(Options& options, ComputeOptions& compute, bool inference) {
  options.choice("device", compute.device, {"auto", "cpu", "cuda"}, "auto takes a GPU if there is one");
  if (inference) {
    options.choice("precision", compute.precision, {"auto", "fp32", "bf16", "int16", "int8"},
                   "auto takes the fastest 16 bits, or int8 for an estimator that passed its trial");
  } else {
    options.choice("precision", compute.precision, {"auto", "fp32", "bf16", "int16"},
                   "auto takes bf16 if the hardware has it, and int16 with only AVX2");
  }
  options.integer("threads", compute.threads, {1, 4096}, "For each rank (default: its share of the cores)");
  options.choice("collectives", compute.collectives, {"auto", "mpi"},
                 "auto is NCCL on GPUs; mpi is slower, and lets ranks share one");
  options.integer("timeout", compute.timeout, {1, 1e9},
                  "Seconds without progress on a rank that end the job");
}

void add_train_options(Options& options, TrainOptions& train) {
  options.path("out", "RUN", train.out, "The run's folder; if it exists, the run goes on").required();
  options.integer("steps", train.steps, {1}, "Train for this many updates").excludes("epochs");
  options.integer("epochs", train.epochs, {1, 1e6}, "Or for this many passes over the data");
  options.integer("batch-tokens", train.batch_tokens, {1},
                  "Source plus target pieces of an update, over all ranks");
  options.integer("pass-tokens", train.pass_tokens, {1},
                  "The most that a rank does at once (default: what fits)");
  options.number("rate", train.rate, {1e-12}, "The highest learning rate");
  options.integer("warmup", train.warmup, {1}, "The steps in which the rate rises to that");
  options.choice("schedule", train.schedule, {"constant", "inverse-sqrt", "linear"},
                 "How the rate then falls");
  options.choice("optimiser", train.optimiser, {"adam", "adadelta"}, "The default goes by the model");
  options.number("dropout", train.dropout, {0, 0.9}, "On embeddings and residual branches");
  options.integer("seed", train.seed, {0, 1e19}, "Decides the first weights, the batches and the dropout");
  options.integer("log-every", train.log_every, {1}, "Steps between lines of the log");
  options.integer("validate-every", train.validate_every, {1},
                  "Steps between validations; the last step has one too");
  options.integer("save-every", train.save_every, {1}, "Steps between checkpoints (default: five minutes)");
  add_compute_options(options, train.compute);
}

void add_recipe_options(Options& options, RecipeOptions& recipe) {
  options
      .path("recipe", "RECIPE", recipe.path,
            "An INI file of [command.name] sections, or the name of one that comes with Qestrel")
      .positional();
  options.path("data", "DIR", recipe.data, "What {data} stands for in the recipe");
  options.path("out", "DIR", recipe.out, "Gets each stage's output (default runs/ and the recipe's name)");

  // These are checked here, and handed on to every stage that has them.
  auto compute = std::make_shared<ComputeOptions>();
  Options passed_on;
  add_compute_options(passed_on, *compute);
  for (const char* name : {"device", "precision", "threads", "collectives", "timeout"}) {
    Options::Option& option = options.add(*passed_on.find(name));
    option.store = [&recipe, compute, name, check = option.store](const Arguments& words) {
      check(words);
      recipe.overrides[name] = words.front();
    };
  }
}

}  // namespace qestrel
