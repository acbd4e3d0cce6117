#include "shard/tally.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/text.h"

namespace qestrel {

std::string tally_table(const std::vector<Tally>& tallies) {
  std::string table = fmt::format("{:>10}  corpus", fmt::join(kFateNames, ""));
  for (const Tally& tally : tallies) {
    table += '\n';
    for (const int64_t pairs : tally.pairs) table += fmt::format(" {:>9}", with_commas(pairs));
    table += "  " + tally.corpus;
  }
  return table;
}

}  // namespace qestrel
