#pragma once

#include <optional>

#include "eval/intervals.h"
#include "eval/score_file.h"

namespace qestrel {

// Gold labels or a system's output: scores, lines of tags, or the JSON Lines of `score`, which have both.
class LabelFile {
 public:
  LabelFile(const fs::path& path, const Column& column, const ReadOptions& options);

  const fs::path& path() const { return path_; }
  const std::optional<ScoreFile>& scores() const { return scores_; }
  const std::vector<Interval>& intervals() const { return intervals_; }  // Empty if there are none

  // Each as WMT writes it, with or without gaps. Of a file of tags, blank lines at the end are left out.
  const std::vector<Tags>& tag_lines() const { return tag_lines_; }

  // The tags of translations with these numbers of words. Throws InputError if they do not fit.
  std::vector<ByKind<Tags>> tags_of(const std::vector<size_t>& words) const;

 private:
  void read_tags(RowReader& rows);
  void read_json_lines(RowReader& rows);

  fs::path path_;
  std::optional<ScoreFile> scores_;
  std::vector<Interval> intervals_;
  std::vector<Tags> tag_lines_;
};

// The translations' numbers of words, from files of their tags alone. A line that has N tags in one file and
// 2N + 1 in another shows that; if all lines of all files have odd lengths, they count as having gaps.
std::vector<size_t> count_words(const std::vector<const LabelFile*>& files);

}  // namespace qestrel
