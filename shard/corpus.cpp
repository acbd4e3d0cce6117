#include "shard/corpus.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "shard/formats/formats.h"
#include "support/archive.h"
#include "support/error.h"
#include "support/file_names.h"
#include "support/table.h"

namespace qestrel {
namespace {

struct Format {
  CorpusReader read;
  bool by_position = false;
};

// The format of a file that holds both sides.
std::optional<Format> format_of(const fs::path& file) {
#define FORMAT(reader, ...) \
  if (has_ending(file, {__VA_ARGS__})) return {{reader}};
#include "shard/formats/formats.inc"
#undef FORMAT
  if (is_table(file)) return {{read_table_corpus, true}};
  return std::nullopt;
}

struct Found {
  std::vector<fs::path> files;
  Format format;
};

class Finder {
 public:
  Finder(const fs::path& path, const Languages& languages)
      : path_(path), languages_(languages), near_(path) {}

  Found find() const {
    if (is_pipe(path_)) return {{path_}, {read_table_corpus, true}};
    for (const fs::path& prefix : {path_, prefix_of(path_)}) {
      if (auto found = two_files(prefix)) return *found;
    }
    if (const auto files = near_.within(path_); !files.empty() && !files.contains(path_))
      return only_one(files);
    const auto file = near_.find(path_);
    if (!file || prefix_of(*file) != *file || has_ending(*file, {".sgm"})) refuse_as_missing();
    return {{*file}, format_of(*file).value_or(Format{read_table_corpus, true})};
  }

 private:
  // What may follow a prefix in the name of a source file and its target file.
  std::vector<std::pair<std::string, std::string>> endings() const {
    const auto& [source, target] = languages_;
    return {{'.' + source, '.' + target},
            {"-src." + source + ".sgm", "-ref." + target + ".sgm"},
            {"-ref." + source + ".sgm", "-src." + target + ".sgm"},
            {"-ref." + source + ".sgm", "-ref." + target + ".sgm"},
            {"-src." + source + ".sgm", "-src." + target + ".sgm"},
            {'.' + source + ".sgm", '.' + target + ".sgm"}};
  }

  fs::path prefix_of(const fs::path& file) const {
    const std::string name = uncompressed_name(file);
    for (const auto& [source, target] : endings()) {
      for (const std::string& ending : {source, target}) {
        if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
      }
    }
    return file;
  }

  std::optional<Found> two_files(const fs::path& prefix) const {
    for (const auto& [source, target] : endings()) {
      const auto first = near_.find(with_suffix(prefix, source));
      const auto second = near_.find(with_suffix(prefix, target));
      if (!first || !second) continue;
      return {
          {{*first, *second}, source.ends_with(".sgm") ? Format{read_sgm} : Format{read_two_files, true}}};
    }
    return std::nullopt;
  }

  // Each corpus among the files, by the path that names it.
  std::map<fs::path, Found> corpora_among(const std::set<fs::path>& files) const {
    std::map<fs::path, Found> corpora;
    for (const fs::path& file : files) {
      if (auto found = two_files(prefix_of(file))) corpora.emplace(prefix_of(file), *found);
    }
    for (const fs::path& file : files) {
      const auto pair = languages_in_name(file, languages_);
      const auto is_ours = [&](const std::string& code) {
        return language_fit(code, languages_.source) + language_fit(code, languages_.target) > 0;
      };
      if (pair && !(is_ours(pair->source) && is_ours(pair->target))) continue;
      // OPUS puts an alignment file, PREFIX.xml, beside the two text files.
      if (corpora.contains(uncompressed_name(file).replace_extension())) continue;
      if (const auto format = format_of(file)) corpora.emplace(file, Found{{file}, *format});
    }
    return corpora;
  }

  static std::string listed(const std::vector<fs::path>& paths) {
    constexpr size_t kShown = 40;
    std::string list;
    for (size_t i = 0; i < std::min(paths.size(), kShown); ++i) list += "\n  " + paths[i].string();
    return paths.size() > kShown ? list + "\n  and more" : list;
  }

  static std::string listed(const std::map<fs::path, Found>& corpora) {
    std::vector<fs::path> names;
    names.reserve(corpora.size());
    for (const auto& corpus : corpora) names.push_back(corpus.first);
    return listed(names);
  }

  Found only_one(const std::set<fs::path>& files) const {
    const auto corpora = corpora_among(files);
    if (corpora.size() == 1) return corpora.begin()->second;
    if (corpora.empty()) {
      throw InputError("{} holds no corpus of {} and {}, only these files:{}", path_.string(),
                       languages_.source, languages_.target, listed(std::vector(files.begin(), files.end())));
    }
    throw InputError("{} holds several corpora of {} and {}; name those that you want:{}", path_.string(),
                     languages_.source, languages_.target, listed(corpora));
  }

  [[noreturn]] void refuse_as_missing() const {
    const fs::path prefix = prefix_of(path_);
    for (const auto& [source, target] : endings()) {
      if (near_.find(with_suffix(prefix, source))) near_.require(with_suffix(prefix, target));
      if (near_.find(with_suffix(prefix, target))) near_.require(with_suffix(prefix, source));
    }
    if (has_ending(path_, {".sgm"})) {
      throw InputError("{} is not one of two files named PREFIX-src.{}.sgm and PREFIX-ref.{}.sgm",
                       path_.string(), languages_.source, languages_.target);
    }
    const fs::path archive = outer_file(path_);
    if (archive == path_) {
      throw InputError("{0} does not exist, nor {0}.{1} and {0}.{2}, plain or compressed", prefix.string(),
                       languages_.source, languages_.target);
    }
    throw InputError("{} does not exist. These are the archive's corpora of {} and {}:{}", path_.string(),
                     languages_.source, languages_.target, listed(corpora_among(near_.within(archive))));
  }

  const fs::path& path_;
  const Languages& languages_;
  Neighbours near_;
};

}  // namespace

Corpus find_corpus(const fs::path& path, const Languages& languages, const ReadOptions& options,
                   bool needs_targets) {
  const Found found = Finder(path, languages).find();
  CorpusFiles files = {{}, languages, options.columns.of(path), needs_targets};
  for (const fs::path& file : found.files) files.files.push_back(options.file(file, path));
  return {path, files.files,
          [files, read = found.format.read](const PairVisitor& visit) { read(files, visit); },
          found.format.by_position};
}

std::vector<Corpus> find_corpora(const std::vector<fs::path>& paths, const Languages& languages,
                                 const ReadOptions& options) {
  std::vector<Corpus> corpora;
  for (const fs::path& path : paths) {
    Corpus corpus = find_corpus(path, languages, options);
    const auto is_its_other_file = [&](const Corpus& earlier) {
      return earlier.name != path && earlier.files.size() == 2 &&
             std::ranges::equal(earlier.files, corpus.files, {}, &TextFile::path, &TextFile::path);
    };
    if (std::ranges::none_of(corpora, is_its_other_file)) corpora.push_back(std::move(corpus));
  }
  return corpora;
}

bool is_marked_up(const fs::path& path) {
  return is_archive(path) || has_ending(path, {".sgm"}) || (format_of(path) && !is_table(path));
}

}  // namespace qestrel
