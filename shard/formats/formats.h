#pragma once

// A reader for each format of parallel text. corpus.cpp chooses among them by the files' names.

#include "shard/corpus.h"

namespace qestrel {

struct CorpusFiles {
  std::vector<TextFile> files;  // One, or the source's and the target's
  Languages languages;
  std::vector<std::string> columns;  // Of a table, if the user chose them
  bool needs_targets = true;         // A blind test set has none
};

using CorpusReader = void (*)(const CorpusFiles&, const PairVisitor&);

void read_two_files(const CorpusFiles& corpus, const PairVisitor& visit);
void read_sgm(const CorpusFiles& corpus, const PairVisitor& visit);
void read_table_corpus(const CorpusFiles& corpus, const PairVisitor& visit);

#define FORMAT(reader, ...) void reader(const CorpusFiles& corpus, const PairVisitor& visit);
#include "shard/formats/formats.inc"
#undef FORMAT

}  // namespace qestrel
