#include "eval/hter.h"

#include <memory>

#include "launch/command.h"
#include "launch/shared_options.h"
#include "support/output_file.h"

namespace qestrel {

Action hter_command(Options& options) {
  auto wanted = std::make_shared<HterOptions>();
  options.path("mt", "FILE", wanted->translations, "The translations, one a line; - is standard input")
      .required();
  options.path("pe", "FILE", wanted->post_edits, "Their post-edits").required();
  add_encoding_option(options, wanted->read);
  options.path("tags", "FILE", wanted->tags, "Write OK or BAD for each gap and word to this file");
  options.flag("no-gaps", wanted->no_gaps, "Tag only the words, as WMT did until 2017").needs("tags");
  options.path("out", "FILE", wanted->out, "Write the HTER here, not to standard output");
  options.integer("threads", wanted->threads, {1, 4096},
                  "They do not change the result (default: all cores)");
  const auto run = [wanted](const World& world) {
    if (wanted->threads == 0) wanted->threads = allowed_cores();
    world.on_root_at_length([&] { write_hter(*wanted); });
  };
  return {run, [wanted](const Action::Ready& ready) {
            require_apart({wanted->out, wanted->tags}, {wanted->translations, wanted->post_edits});
            if (ready(wanted->translations) && ready(wanted->post_edits)) check_inputs(*wanted);
          }};
}

}  // namespace qestrel
