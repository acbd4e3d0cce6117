#include "eval/hter.h"

#include <fmt/format.h>

#include <utility>

#include "eval/post_edit.h"
#include "support/lines.h"
#include "support/output_file.h"
#include "support/parallel.h"
#include "support/text.h"

namespace qestrel {
namespace {

constexpr size_t kBatchBytes = 1 << 18;

using Batch = std::vector<std::pair<std::string, std::string>>;

void read_lines(const HterOptions& options, const std::function<void(const ParallelLines&)>& visit) {
  for (ParallelLines lines({options.read.file(options.translations), options.read.file(options.post_edits)});
       lines.next();) {
    for (const size_t side : {0, 1}) require_comparable(lines[side].field());
    visit(lines);
  }
}

struct Lines {
  std::string hter;
  std::string tags;
};

Lines labels_of(const Batch& batch, const HterOptions& options) {
  Lines labels;
  for (const auto& [translation, post_edit] : batch) {
    const PostEdit edit(with_plain_spaces(translation), with_plain_spaces(post_edit));
    labels.hter += fmt::format("{:.6f}\n", edit.hter());
    if (options.tags.empty()) continue;
    const ByKind<Tags> tags = edit.tags();
    labels.tags += tags_line(tags[kWords], options.no_gaps ? Tags() : tags[kGaps]) + '\n';
  }
  return labels;
}

}  // namespace

void check_inputs(const HterOptions& options) {
  options.read.require_among({options.translations, options.post_edits});
  require_apart({options.out, options.tags}, {options.translations, options.post_edits});
  if (!is_pipe(options.translations) && !is_pipe(options.post_edits))
    read_lines(options, [](const ParallelLines&) {});
}

void write_hter(const HterOptions& options) {
  check_inputs(options);
  OutputFile out(options.out);
  std::optional<OutputFile> tags;
  if (!options.tags.empty()) tags.emplace(options.tags);
  OrderedJobs jobs(options.threads);
  Batch batch;
  size_t bytes = 0;
  const auto start_job = [&] {
    jobs.add([&, taken = std::exchange(batch, {})](size_t) -> OrderedJobs::Conclusion {
      return [&, labels = labels_of(taken, options)] {
        if (tags) tags->write(labels.tags);
        out.write(labels.hter);
      };
    });
    bytes = 0;
  };
  read_lines(options, [&](const ParallelLines& lines) {
    batch.emplace_back(lines[0].line(), lines[1].line());
    bytes += sizeof(batch.back()) + lines[0].line().size() + lines[1].line().size();
    if (bytes >= kBatchBytes) start_job();
  });
  start_job();
  jobs.finish();
  if (tags) tags->commit();
  out.commit();
}

}  // namespace qestrel
