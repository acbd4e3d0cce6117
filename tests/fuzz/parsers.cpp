#include "eval/results_table.h"
#include "launch/ini.h"
#include "shard/clean.h"
#include "shard/drift.h"
#include "shard/normalise.h"
#include "support/text.h"
#include "tests/fuzz/targets.h"
#include "trainer/data/qe_text.h"

namespace qestrel {
namespace {

// As shard does, up to the vocabulary.
void clean(const fs::path& path) {
  ReadOptions options;
  options.encoding.set("encoding", {"wide.de", "utf-16"}, 1);
  DriftFinder drift;
  clean_corpus(find_corpus(path, {"en", "de"}, options), {}, 1, [&](const RawPair& pair, Fate fate) {
    drift.add(pair);
    if (fate != Fate::kKept) return;
    if (!is_text(pair.source) || !is_text(letters_and_digits(pair.source)) ||
        trim(pair.source) != pair.source)
      throw std::logic_error("a kept sentence is not normalised text");
  });
  drift.finish();
  drift.report();
}

void read_qe(const fs::path& path) {
  if (path.stem() == "scores") {
    results_table(evaluate_files({.gold = path, .predictions = {path}, .resamples = 1}));
  } else {
    for (const SegmentPair& pair : read_qe_text(is_table(path) ? path : path.stem(), {}, true).pairs)
      normalise(pair.source.text);
  }
}

}  // namespace

std::vector<FuzzTarget> parser_targets() {
  return {{"text", {"plain.en", "wide.de", "packed.de.gz", "a.tar", "a.tgz", "a.zip"}, clean},
          {"tables", {"pairs.tsv", "sheet.tsv", "sheet.csv", "bare.csv"}, clean},
          {"qe",
           {"sheet.tsv", "sheet.csv", "qe.tags", "qe.hter", "scores.txt", "scores.csv", "scores.tags",
            "scores.jsonl", "edits.tsv"},
           read_qe},
          {"sgm", {"test-src.en.sgm", "test-ref.de.sgm"}, clean},
          {"xml", {"memory.tmx", "one.xlf", "two.xlf", "test.xml"}, clean},
          {"gettext", {"de.po", "de.mo"}, clean},
          {"ini", {"recipe.ini"}, [](const fs::path& path) { read_ini(path); }}};
}

}  // namespace qestrel
