#include "shard/qe_files.h"

#include <cmath>

#include "shard/formats/formats.h"
#include "support/columns.h"
#include "support/error.h"
#include "support/file_names.h"
#include "support/text.h"

namespace qestrel {
namespace {

// A line has a tag for each word, or also one for each gap around the words. Returns the words'.
std::vector<int8_t> word_tags(const Field& line, const Field& translation) {
  const size_t words = split(translation.text()).size();
  const std::string text = lower_ascii(line.text());
  const auto fields = split(text);
  const bool gaps = fields.size() == 2 * words + 1;
  if (!gaps && fields.size() != words) {
    throw InputError("{}: {} tags for a translation of {} words; it needs {}, or {} with gaps", line.where(),
                     fields.size(), words, words, 2 * words + 1);
  }
  std::vector<int8_t> tags;
  for (size_t i = 0; const std::string_view tag : fields) {
    if (tag != "ok" && tag != "bad" && tag != "0" && tag != "1") {
      throw InputError("{}: {} is not a tag (OK, BAD, 0 or 1)", line.where(), excerpt(tag));
    }
    if (!gaps || i++ % 2 == 1) tags.push_back(tag == "bad" || tag == "1" ? 1 : 0);
  }
  return tags;
}

QeRow labelled_row(const Field& source, const Field& translation, const Field& label) {
  QeRow row = {source, translation, float(label.number())};
  if (!std::isfinite(row.label)) throw InputError("{}: the label is too large", label.where());
  return row;
}

// The files PATH plus each ending. None if PATH is itself a file, and no such prefix.
std::vector<TextFile> files_of(const fs::path& path, const Neighbours& near, const ReadOptions& options,
                               const std::vector<const char*>& endings) {
  std::vector<TextFile> files;
  if (!near.find(with_suffix(path, ".src")) && (is_pipe(path) || is_table(path) || near.find(path)))
    return files;
  for (const char* ending : endings)
    files.push_back(options.file(near.require(with_suffix(path, ending)), path));
  return files;
}

Table open_table(const fs::path& path, const ReadOptions& options, const std::vector<Column>& columns) {
  Table table(options.file(path), columns, options.columns.of(path));
  table.require_columns();
  return table;
}

LabelKind read_table(const fs::path& path, const ReadOptions& options, bool tags, const QeVisitor& visit) {
  enum : uint8_t { kSource, kTranslation, kLabel, kTags };
  Table table =
      open_table(path, options, {source_column(), translation_column(), label_column(), tags_column()});
  while (table.next()) {
    table.require_whole();
    QeRow row = labelled_row(table[kSource], table[kTranslation], table[kLabel]);
    if (tags && table.has(kTags)) row.tags = word_tags(table[kTags], row.translation);
    visit(row);
  }
  return {table.name_of(kLabel), measures_quality(table.name_of(kLabel))};
}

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

LabelKind read_qe_set(const fs::path& path, const ReadOptions& options, bool tags, const QeVisitor& visit) {
  const Neighbours near(path);
  std::vector endings = {".src", ".mt", ".hter"};
  const bool tagged = tags && near.find(with_suffix(path, ".tags"));
  if (tagged) endings.push_back(".tags");
  const std::vector<TextFile> files = files_of(path, near, options, endings);
  if (files.empty()) return read_table(path, options, tags, visit);
  // A lost line would first show as a tag count that does not fit, far from its cause.
  require_parallel(files);
  for (ParallelLines lines(files); lines.next_filled();) {
    QeRow row = labelled_row(lines[0].field(), lines[1].field(), lines[2].field());
    if (tagged) row.tags = word_tags(lines[3].field(), row.translation);
    visit(row);
  }
  return {};
}

void read_translations(const fs::path& sources, const fs::path& translations, const ReadOptions& options,
                       const QeVisitor& visit) {
  if (translations.empty() || (translations == sources && is_table(sources))) {
    if (!is_table(sources) && !is_pipe(sources) && options.columns.of(sources).empty() &&
        !has_ending(sources, {".txt"}))
      throw InputError("--mt is required, since {} is no .tsv or .csv table", sources.string());
    for (Table table = open_table(sources, options, {source_column(), translation_column()}); table.next();) {
      table.require_whole();
      visit({table[0], table[1]});
    }
    return;
  }
  for (ParallelLines lines({options.file(sources), options.file(translations)}); lines.next();)
    visit({lines[0].field(), lines[1].field()});
}

Corpus find_post_edits(const fs::path& path, const ReadOptions& options) {
  const std::vector<TextFile> files = files_of(path, Neighbours(path), options, {".src", ".pe"});
  if (files.empty()) {
    return {path,
            {options.file(path)},
            [=](const PairVisitor& visit) {
              for (Table table = open_table(path, options, {source_column(), post_edit_column()});
                   table.next();)
                visit({table[0].bytes, table[1].bytes, table[0].line, table.is_whole()});
            },
            true};
  }
  return {path, files, [files](const PairVisitor& visit) { read_two_files({files}, visit); }, true};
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

}  // namespace qestrel
