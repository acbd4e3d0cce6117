#include "shard/sources.h"

#include "shard/formats/formats.h"
#include "shard/normalise.h"
#include "support/columns.h"
#include "support/encoding.h"
#include "support/error.h"
#include "support/file_names.h"
#include "support/hash.h"
#include "support/text.h"

namespace qestrel {
namespace {

// The sources of a table whose header names them, and otherwise each line.
void read_source_lines(const TextFile& file, const Languages& languages, const PerInput::Values& chosen,
                       const PairVisitor& visit) {
  Table table(file,
              {language_column(languages.source, source_column()),
               language_column(languages.target, target_column())},
              {chosen.begin(), chosen.begin() + std::min<int64_t>(std::ssize(chosen), 2)});
  if (!table.has_columns() && is_table(file.path)) return read_table_corpus({{file}, languages}, visit);
  while (table.next()) {
    const Field source = table.has_columns() ? table[0] : table.whole_row();
    source.require_text();
    visit({source.bytes, "", source.line});
    // A piped corpus
    if (!table.has_columns() && table.width() > 1)
      visit({source.bytes.substr(0, source.bytes.find('\t')), "", source.line});
  }
}

}  // namespace

uint64_t source_key(std::string_view normalised) { return hash_text(letters_and_digits(normalised)); }

void SourceSet::add(std::string_view normalised) {
  if (const uint64_t key = source_key(normalised); key != source_key("")) keys_.insert(key);
}

bool SourceSet::contains(std::string_view normalised) const {
  return !keys_.empty() && keys_.contains(source_key(normalised));
}

Corpus find_sources(const fs::path& path, const Languages& languages, const ReadOptions& options) {
  const Neighbours near(path);
  std::optional<fs::path> file = is_pipe(path) ? path : near.find(with_suffix(path, ".src"));
  if (near.find(path) == path || !file) file = near.find(path);
  const std::string name = uncompressed_name(path);
  const bool is_target_side = !languages.target.empty() && (name.ends_with('.' + languages.target) ||
                                                            name.ends_with('.' + languages.target + ".sgm"));
  const bool is_sgm = has_ending(path, {".sgm"});
  if (!file || is_target_side || (is_marked_up(path) && !is_sgm))
    return find_corpus(path, languages, options, /*needs_targets=*/false);
  const TextFile text = options.file(*file, path);
  if (is_sgm) return {path, {text}, [text](const PairVisitor& visit) { read_sgm({{text, text}}, visit); }};
  // Columns that are given for all tables are those of the corpora.
  const PerInput::Values chosen = options.columns.names(path) ? options.columns.of(path) : PerInput::Values();
  return {path, {text}, [=](const PairVisitor& visit) { read_source_lines(text, languages, chosen, visit); }};
}

void read_sources(const Corpus& corpus, const std::function<void(std::string)>& visit) {
  corpus.read([&](const RawPair& pair) {
    if (is_text(pair.source)) return visit(normalise(pair.source));
    const TextFile& file = corpus.files.front();
    throw InputError("{}, line {}: {}", file.path.string(), pair.line, not_text(file.encoding));
  });
}

}  // namespace qestrel
