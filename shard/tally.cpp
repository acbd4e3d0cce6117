#include "shard/tally.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/encoding.h"
#include "support/text.h"

namespace qestrel {
namespace {

// Of any bytes.
std::string cell_of(std::string_view bytes) {
  constexpr size_t kShownBytes = 1000;
  bytes = bytes.substr(0, kShownBytes);
  return spreadsheet_text(is_text(bytes) ? bytes : decoded(bytes, "UTF-8"));
}

}  // namespace

Tally::Tally(const fs::path& folder) : dropped_(File::create(folder / kFileName)) {
  dropped_.write("corpus\tline\treason\tsource\ttarget\n");
}

uint32_t Tally::add_corpus(const fs::path& name, const std::string& split) {
  rows_.push_back({name, split});
  name_cells_.push_back(cell_of(name.filename().string()));
  return rows_.size() - 1;
}

void Tally::count(uint32_t corpus, Fate fate, const RawPair& pair) {
  ++rows_[corpus].pairs.at(size_t(fate));
  if (fate == Fate::kKept || fate == Fate::kRepeated || fate == Fate::kSubsampled) return;
  dropped_.write(fmt::format("{}\t{}\t{}\t{}\t{}\n", name_cells_[corpus], pair.line,
                             kFateNames.at(size_t(fate)), cell_of(pair.source), cell_of(pair.target)));
}

std::string Tally::table(const std::string& split) const {
  std::vector<Row> rows = rows_;
  std::erase_if(rows, [&](const Row& row) { return row.split != split; });
  std::vector<std::string> lines(rows.size() + 1);
  for (size_t fate = 0; fate < kFateNames.size(); ++fate) {
    if (fate > 0 && std::ranges::none_of(rows, [&](const Row& row) { return row.pairs[fate] > 0; })) continue;
    lines[0] += fmt::format("{:>12}", kFateNames[fate]);
    for (size_t i = 0; i < rows.size(); ++i)
      lines[i + 1] += fmt::format("{:>12}", with_commas(rows[i].pairs[fate]));
  }
  std::string table = lines[0] + "  corpus";
  for (size_t i = 0; i < rows.size(); ++i)
    table += fmt::format("\n{}  {}", lines[i + 1], rows[i].corpus.string());
  return table;
}

}  // namespace qestrel
