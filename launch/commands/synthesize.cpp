#include "trainer/synthesize.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

void add_errors_option(Options& options, DamageMix& errors) {
  Arguments usual;
  for (size_t i = 0; const char* name : kDamageNames)
    usual.push_back(fmt::format("{}:{}", name, errors[i++]));
  const auto store = [&errors](const Arguments& words) {
    errors = {};
    for (const std::string& word : words) {
      const size_t colon = word.find(':');
      const auto* kind = std::ranges::find(kDamageNames, word.substr(0, colon));
      const double weight = colon == std::string::npos ? 1 : parse_number(word.substr(colon + 1)).value_or(0);
      if (kind == kDamageNames.end() || weight < 1e-6 || weight > 1e6) {
        throw InputError("--errors takes some of {}, each perhaps with a weight as in words:3, not {}",
                         fmt::join(kDamageNames, ", "), excerpt(word));
      }
      errors[kind - kDamageNames.begin()] += weight;
    }
  };
  options.add({"errors", "KIND[:WEIGHT]...",
               fmt::format("What is done to a translation (default {})", fmt::join(usual, " ")), store,
               true});
}

}  // namespace

Action synthesize_command(Options& options) {
  auto wanted = std::make_shared<SynthesizeOptions>();
  add_languages(options, wanted->languages).required();
  options.paths("corpus", "PATH", wanted->corpora, "Parallel text, as for shard");
  options.paths("post-edits", "PREFIX", wanted->post_edits,
                "QE sets, whose sources and post-edits are such text");
  add_read_options(options, wanted->read, {"SOURCE", "TARGET"});
  options.path("out", "DIR", wanted->out, "Gets the QE sets train, dev and test").required();
  options.integer("pairs", wanted->pairs, {1}, "The most pairs to take from the corpora");
  options.integer("copies", wanted->copies, {1, 1000}, "Differently damaged copies of each training pair");
  add_errors_option(options, wanted->errors);
  options.integer("seed", wanted->seed, {0, 1e19}, "Decides the sample and the errors");
  return {.run = [wanted](const World& world) { world.on_root_at_length([&] { synthesize(*wanted); }); },
          .finished = [wanted] { return has_finished(*wanted); }};
}

}  // namespace qestrel
