// Corpora without markup: a file for each language, or a table.

#include "shard/formats/formats.h"
#include "support/columns.h"
#include "support/error.h"
#include "support/text.h"

namespace qestrel {
namespace {

Column column_of(const char* role, const std::string& language, const std::vector<std::string>& names) {
  Column column = {role, language_headers(language)};
  column.names.insert(column.names.end(), names.begin(), names.end());
  return column;
}

bool is_number_or_address(std::string_view cell) {
  return parse_number(cell) || cell.starts_with("http://") || cell.starts_with("https://");
}

}  // namespace

void read_two_files(const CorpusFiles& corpus, const PairVisitor& visit) {
  for (ParallelLines lines(corpus.files); lines.next();)
    visit({lines[0].line(), lines[1].line(), lines[0].number()});
}

void read_table_corpus(const CorpusFiles& corpus, const PairVisitor& visit) {
  const fs::path& path = corpus.files[0].path;
  Table table(corpus.files[0],
              {column_of("source", corpus.languages.source, source_column().names),
               column_of("target", corpus.languages.target,
                         {"target", "target-text", "target-segment", "tgt", "trg", "reference", "ref",
                          "post-edit", "postedit", "pe", "translation", "mt"})},
              corpus.columns);
  const bool assumed = !table.has_columns();
  if (assumed) {
    if (table.names_some_column()) table.require_columns();
    const auto named = languages_in_name(path);
    const bool reversed = named && is_reversed(*named, corpus.languages, path);
    table.use_columns({size_t(reversed), size_t(!reversed)});
  }
  // Mined corpora begin their rows with scores, addresses or the languages' codes.
  constexpr int64_t kSampleRows = 1000;
  int64_t rows = 0;
  int64_t unlikely = 0;
  const auto require_text_columns = [&] {
    if (!assumed || 2 * unlikely <= rows) return;
    throw InputError(
        "the first two columns of {} hold no sentences. Choose others with --columns, or name a corpus of "
        "two "
        "files by their PREFIX",
        path.string());
  };
  while (table.next()) {
    const RawPair pair = {table[0].bytes, table[1].bytes, table[0].line, table.is_whole()};
    if (++rows < kSampleRows) {
      unlikely += int(!pair.whole || is_number_or_address(pair.source) || is_number_or_address(pair.target) ||
                      pair.source == corpus.languages.source || pair.source == corpus.languages.target) *
                  int(is_text(pair.source));
    }
    if (rows == kSampleRows - 1) require_text_columns();
    visit(pair);
  }
  require_text_columns();
}

}  // namespace qestrel
