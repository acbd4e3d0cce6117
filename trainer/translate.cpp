#include "trainer/translate.h"

#include "support/lines.h"
#include "support/output_file.h"
#include "trainer/infer/line_work.h"
#include "trainer/infer/translation.h"

namespace qestrel {

void require_sound(const TranslateOptions& options) {
  options.read.require_among({options.sources});
  require_apart({options.out}, {options.sources});
}

void translate(const TranslateOptions& options, const World& world) {
  require_sound(options);
  const StoredModel stored(options.model);
  stored.require_translator();
  TextTranslator translation(stored, open_inference(options.compute, world), options.beam);
  const LineWork<Segment> work = {
      .options = options.read,
      .read =
          [&](const ReadOptions& how, const auto& visit) {
            for (LineReader lines(how.file(options.sources)); lines.next();) visit(segment_of(lines.field()));
          },
      .from_pipe = is_pipe(options.sources),
      .check = [&](const Segment& source) { translation.check(source); },
      .results = [&](const std::vector<Segment>& sources) { return translation.translate(sources, world); }};
  write_results(work, options.out, world);
}

}  // namespace qestrel
