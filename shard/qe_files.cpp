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

Corpus table_corpus(const fs::path& path, const ReadOptions& options, const std::vector<Column>& columns) {
  return {path, {options.file(path)}, [=](const PairVisitor& visit) {
            for (Table table = open_table(path, options, columns); table.next();)
              visit({table[0].bytes, table[columns.size() - 1].bytes, table[0].line, table.is_whole()});
          }};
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
  if (files.empty()) return table_corpus(path, options, {source_column(), post_edit_column()});
  return {path, files, [files](const PairVisitor& visit) { read_two_files({files}, visit); }, true};
}

Corpus find_sources(const fs::path& path, const Languages& languages, const ReadOptions& options) {
  const Neighbours near(path);
  std::optional<fs::path> file = is_pipe(path) ? path : near.find(with_suffix(path, ".src"));
  if (near.find(path) == path || !file) file = near.find(path);
  if (is_marked_up(path) || !file) return find_corpus(path, languages, options);
  if (is_table(path) || options.columns.names(path)) {
    const bool chosen = !options.columns.of(path).empty();
    if (!chosen && !Table(options.file(path), {source_column()}, {}).has_columns())
      return find_corpus(path, languages, options);
    return table_corpus(path, options, {source_column()});
  }
  const TextFile text = options.file(*file, path);
  return {path, {text}, [text](const PairVisitor& visit) {
            for (LineReader lines(text); lines.next();) visit({lines.text(), "", lines.number()});
          }};
}

}  // namespace qestrel
