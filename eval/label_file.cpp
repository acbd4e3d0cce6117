#include "eval/label_file.h"

#include "support/stored.h"
#include "support/text.h"

namespace qestrel {
namespace {

// A 0 or a 1 alone on its line is a score, and several may be a row of a table whose columns were chosen.
bool holds_tags(RowReader& rows, bool has_columns) {
  for (size_t ahead = 0; ahead < 1000 && rows.peek(ahead) != nullptr; ++ahead) {
    const auto words = split(*rows.peek(ahead));
    if (words.empty()) continue;
    if (!parse_number(words.front())) return is_tag(words.front()) && (words.size() == 1 || is_tag(words[1]));
    if (!std::ranges::all_of(words, is_tag)) return false;
    if (words.size() > 1) return !has_columns || !rows.peek(ahead)->contains('\t');
  }
  return false;
}

void for_each_line(RowReader& rows, const std::function<void(const Field&)>& visit) {
  for (int64_t line = 1; rows.peek(0) != nullptr; rows.skip(1)) visit({*rows.peek(0), &rows.file(), line++});
}

Tags tag_line_of(const Json& object) {
  const Json& words = object.at(kTagKindNames[kWords]);
  const Json gaps = object.value(kTagKindNames[kGaps], Json::array());
  Tags line;
  for (size_t i = 0; i <= words.size(); ++i) {
    if (!gaps.empty()) line.push_back(int8_t(gaps.at(i).at("tag") == "BAD"));
    if (i < words.size()) line.push_back(int8_t(words.at(i).at("tag") == "BAD"));
  }
  return line;
}

}  // namespace

LabelFile::LabelFile(const fs::path& path, const Column& column, const ReadOptions& options) : path_(path) {
  RowReader rows(options.file(path));
  if (rows.peek(0) != nullptr && rows.peek(0)->starts_with("{\"")) {
    read_json_lines(rows);
  } else if (holds_tags(rows, !options.columns.of(path).empty())) {
    read_tags(rows);
  } else {
    scores_.emplace(std::move(rows), column, options);
  }
}

void LabelFile::read_tags(RowReader& rows) {
  for_each_line(rows, [&](const Field& line) { tag_lines_.push_back(parse_tags(line)); });
  while (tag_lines_.back().empty()) tag_lines_.pop_back();
}

void LabelFile::read_json_lines(RowReader& rows) {
  std::vector<double> values;
  for_each_line(rows, [&](const Field& line) {
    if (trim(line.bytes).empty()) return;
    if (line.line != std::ssize(values) + 1)
      throw InputError("{}, line {}: the line is empty", path_.string(), values.size() + 1);
    line.require_text();
    const Json object = parse_json(line.bytes);
    try {
      values.push_back(object.at("score"));
      if (line.line == 1 ? object.contains("interval") : !intervals_.empty())
        intervals_.push_back({object.at("interval").at(0), object.at("interval").at(1)});
      if (line.line == 1 ? object.contains(kTagKindNames[kWords]) : !tag_lines_.empty())
        tag_lines_.push_back(tag_line_of(object));
    } catch (const Json::exception&) {
      throw InputError("{}: this is not a line of qestrel score --json like the first", line.where());
    }
  });
  scores_.emplace(values);
}

std::vector<ByKind<Tags>> LabelFile::tags_of(const std::vector<size_t>& words) const {
  if (tag_lines_.empty()) throw InputError("{} holds no word tags", path_.string());
  const bool ends_early =
      tag_lines_.size() < words.size() &&
      std::any_of(
          words.begin() + std::ssize(tag_lines_), words.end(), [](size_t count) { return count > 0; });
  if (ends_early || tag_lines_.size() > words.size()) {
    throw InputError("{} has {} lines of tags, but there are {} segments", path_.string(),
                     with_commas(std::ssize(tag_lines_)), with_commas(std::ssize(words)));
  }
  std::vector<ByKind<Tags>> tags(words.size());
  for (size_t i = 0; i < tag_lines_.size(); ++i)
    tags[i] = words_and_gaps(tag_lines_[i], words[i], fmt::format("{}, line {}", path_.string(), i + 1));
  return tags;
}

std::vector<size_t> count_words(const std::vector<const LabelFile*>& files) {
  const auto has_only_odd_lines = [](const LabelFile* file) {
    return std::ranges::all_of(file->tag_lines(),
                               [](const Tags& line) { return line.empty() || line.size() % 2 == 1; });
  };
  // The gold file decides, unless another one fits it as its words alone.
  const LabelFile* model = files.front();
  for (const LabelFile* file : files) {
    const bool as_words = std::ranges::equal(
        model->tag_lines(), file->tag_lines(),
        [](const Tags& all, const Tags& some) { return all.size() == 2 * some.size() + 1; });
    if (as_words) model = file;
  }
  const bool has_longer = std::ranges::any_of(files, [&](const LabelFile* file) {
    return !file->tag_lines().empty() && file->tag_lines()[0].size() == 2 * model->tag_lines()[0].size() + 1;
  });
  const bool gaps = has_only_odd_lines(model) && !has_longer;
  std::vector<size_t> words;
  for (const Tags& line : model->tag_lines()) words.push_back(gaps ? line.size() / 2 : line.size());
  return words;
}

}  // namespace qestrel
