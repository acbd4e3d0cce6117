#include "trainer/infer/line_work.h"

#include <optional>

#include "support/output_file.h"
#include "trainer/data/segment.h"

namespace qestrel {

template <class Row>
void write_results(const LineWork<Row>& work, const fs::path& out, const World& world) {
  // Reading is quick beside the work, so a fault on the last line is found before any result is written.
  if (!work.from_pipe) {
    work.read(work.options, [&](const Row& row) {
      world.watchdog().waiting_for("the text to be read");
      work.check(row);
    });
  } else if (world.size() > 1) {
    throw InputError("several ranks cannot share a pipe; give the text as files");
  }
  if (world.size() == 1) world.watchdog().set_limit(0);  // A pipe may be silent for any time

  std::optional<OutputFile> file;
  world.on_root([&] { file.emplace(out); });
  std::vector<Row> rows;
  const auto write = [&] {
    if (rows.empty()) return;
    const std::vector<std::string> lines = work.results(rows);
    rows.clear();
    if (!file) return;
    std::string text;
    for (const std::string& line : lines) text += line + '\n';
    file->write(text);
  };
  ReadOptions answering = work.options;
  if (out.empty() || is_pipe(out)) answering.on_pause = write;
  work.read(answering, [&](Row row) {
    if (work.from_pipe) work.check(row);
    rows.push_back(std::move(row));
    if (rows.size() == 8192) write();
  });
  write();
  world.on_root([&] {
    if (file) file->commit();
  });
}

template void write_results(const LineWork<Segment>&, const fs::path&, const World&);
template void write_results(const LineWork<SegmentPair>&, const fs::path&, const World&);

}  // namespace qestrel
