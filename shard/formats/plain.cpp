// Corpora without markup: a file for each language, or a table.

#include <algorithm>

#include "shard/formats/formats.h"
#include "support/columns.h"
#include "support/error.h"
#include "support/progress.h"
#include "support/text.h"

namespace qestrel {
namespace {

// Mined corpora and exports begin their rows with scores, addresses, keys or the languages' codes.
bool holds_no_sentences(const Table& table) {
  const auto is_data = [](std::string_view cell) {
    return parse_number(cell) || cell.starts_with("http://") || cell.starts_with("https://") ||
           is_language_code(cell);
  };
  const auto has_words = [&](size_t column) { return trim(table[column].bytes).contains(' '); };
  const bool has_key = has_words(2) && has_words(0) != has_words(1);
  return is_text(table[0].bytes) &&
         (!table.is_whole() || has_key || is_data(table[0].bytes) || is_data(table[1].bytes));
}

}  // namespace

void read_two_files(const CorpusFiles& corpus, const PairVisitor& visit) {
  for (ParallelLines lines(corpus.files); lines.next();)
    visit({lines[0].line(), lines[1].line(), lines[0].number()});
}

void read_table_corpus(const CorpusFiles& corpus, const PairVisitor& visit) {
  const fs::path& path = corpus.files[0].path;
  const Languages& languages = corpus.languages;
  const auto named = languages_in_name(path, languages);
  const bool reversed = named && named->source == languages.target;
  Table table(corpus.files[0],
              {language_column(languages.source, reversed ? target_column() : source_column()),
               language_column(languages.target, reversed ? source_column() : target_column()),
               {"third", {}, false}},
              corpus.columns);
  const bool assumed = !table.has_columns();
  if (assumed) {
    const Cells first = cells_of_line(trim(table.first_line()), '\t');
    if (table.names_some_column() || (first.size() == 2 && std::ranges::all_of(first, is_language_code)))
      table.require_columns();
    if (named) is_reversed(*named, languages, path);  // Refuses other languages
    table.use_columns({size_t(reversed), size_t(!reversed), 2});
    tell(fmt::format("{} has no header that is known, so column {} counts as {} and column {} as {}.",
                     path.string(), table.name_of(0), languages.source, table.name_of(1), languages.target));
  }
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
    if (++rows < kSampleRows && assumed && holds_no_sentences(table)) ++unlikely;
    if (rows == kSampleRows - 1) require_text_columns();
    visit(pair);
  }
  require_text_columns();
}

}  // namespace qestrel
