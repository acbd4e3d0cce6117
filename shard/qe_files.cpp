#include "shard/qe_files.h"

#include <algorithm>
#include <cmath>

#include "shard/formats/formats.h"
#include "support/columns.h"
#include "support/error.h"
#include "support/file_names.h"
#include "support/text.h"

namespace qestrel {
namespace {

ByKind<Tags> translation_tags(const Field& line, const Field& translation) {
  return words_and_gaps(parse_tags(line), split(translation.text()).size(), line.where());
}

// The parts of a QE set, as files and as columns.
enum Part : uint8_t { kSource, kTranslation, kLabel, kTags, kSourceTags, kPostEdit };
constexpr std::array kEndings = {".src", ".mt", ".hter", ".tags", ".source_tags", ".pe"};
using Parts = std::array<bool, kEndings.size()>;

// A post-edit is read only to stand in for something.
Parts parts_to_read(const std::function<bool(Part)>& exists, bool tags) {
  return {true,
          true,
          exists(kLabel),
          tags && exists(kTags),
          tags && exists(kSourceTags),
          exists(kPostEdit) && (!exists(kLabel) || (tags && !exists(kTags)))};
}

QeRow row_of(const Parts& parts, const std::function<Field(Part)>& field) {
  QeRow row = {field(kSource), field(kTranslation)};
  if (parts[kLabel]) {
    const auto label = float(field(kLabel).number());
    if (!std::isfinite(label)) throw InputError("{}: the label is too large", field(kLabel).where());
    row.label = label;
  }
  if (parts[kTags]) row.tags = translation_tags(field(kTags), row.translation);
  if (parts[kSourceTags])
    row.tags[kSourceWords] = parse_source_tags(field(kSourceTags), split(row.source.text()).size());
  if (!parts[kPostEdit]) return row;
  // An empty post-edit may mean anything: unchanged, deleted or not yet done.
  if (!trim(field(kPostEdit).bytes).empty() || trim(row.translation.bytes).empty()) {
    row.post_edit = field(kPostEdit);
  } else if (!row.label) {
    throw InputError("{}: the post-edit is empty; if nothing was changed, repeat the translation",
                     field(kPostEdit).where());
  }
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
  std::vector columns = {source_column(), translation_column(), label_column(),
                         tags_column(),   source_tags_column(), post_edit_column()};
  columns[kLabel].required = !options.columns.of(path).empty();
  columns[kPostEdit].required = false;
  Table table = open_table(path, options, columns);
  const Parts parts = parts_to_read([&](Part part) { return table.has(part); }, tags);
  if (!parts[kLabel] && !parts[kPostEdit]) {
    throw InputError(
        "{} has no column of labels (hter) or of post-edits (pe); name the labels' with --columns",
        path.string());
  }
  while (table.next()) {
    table.require_whole();
    visit(row_of(parts, [&](Part part) { return table[part]; }));
  }
  if (!parts[kLabel]) return {.derived = true};
  return {table.name_of(kLabel), measures_quality(table.name_of(kLabel))};
}

}  // namespace

LabelKind read_qe_set(const fs::path& path, const ReadOptions& options, bool tags, const QeVisitor& visit) {
  const Neighbours near(path);
  Parts parts = parts_to_read(
      [&](Part part) { return near.find(with_suffix(path, kEndings[part])).has_value(); }, tags);
  if (!parts[kPostEdit]) parts[kLabel] = true;
  std::vector<const char*> endings;
  for (size_t part = 0; part < parts.size(); ++part) {
    if (parts[part]) endings.push_back(kEndings[part]);
  }
  const std::vector<TextFile> files = files_of(path, near, options, endings);
  if (files.empty()) return read_table(path, options, tags, visit);
  // A lost line would first show as a tag count that does not fit, far from its cause.
  require_parallel(files);
  for (ParallelLines lines(files); lines.next_filled();) {
    visit(row_of(parts, [&](Part part) {
      return lines[std::count(parts.begin(), parts.begin() + part, true)].field();
    }));
  }
  return {.derived = !parts[kLabel]};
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

}  // namespace qestrel
