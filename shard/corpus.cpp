#include "shard/corpus.h"

#include "shard/gettext_catalogue.h"
#include "support/error.h"
#include "support/lines.h"

namespace qestrel {
namespace {

Corpus two_files(const fs::path& prefix, const std::string& source, const std::string& target) {
  const std::vector<fs::path> files = {find_perhaps_compressed(with_suffix(prefix, "." + source)),
                                       find_perhaps_compressed(with_suffix(prefix, "." + target))};
  return {prefix.string(), files, [files](const PairVisitor& visit) {
            for (ParallelLines lines(files); lines.next();) visit(lines[0].line(), lines[1].line());
          }};
}

}  // namespace

Corpus find_corpus(const fs::path& path, const Languages& languages) {
  if (path.extension() == ".mo") return gettext_catalogue(path, languages);
  if (fs::is_regular_file(path) && !exists_perhaps_compressed(with_suffix(path, "." + languages.source))) {
    throw InputError("{} is one file; name a corpus by the PREFIX of its two files, PREFIX.{} and PREFIX.{}",
                     path.string(), languages.source, languages.target);
  }
  return two_files(path, languages.source, languages.target);
}

Corpus find_post_edits(const fs::path& prefix) { return two_files(prefix, "src", "pe"); }

}  // namespace qestrel
