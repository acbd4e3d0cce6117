#pragma once

#include <string_view>

#include "eval/edit_table.h"
#include "support/tags.h"

namespace qestrel {

// Throws InputError if the line is no text, lacks spaces between its words, or has too many.
void require_comparable(const Field& line);

// What a post-editor did to a translation. Words are what stands between spaces.
class PostEdit {
 public:
  PostEdit(std::string_view translation, std::string_view post_edit);

  // TER without regard to case, over the post-edit's length, and at most 1.
  double hter() const;

  // For words and gaps, from an alignment without shifts. A word that differs only in case is BAD.
  ByKind<Tags> tags() const;

 private:
  struct Words {
    explicit Words(std::string_view text);

    std::vector<uint64_t> spellings;  // Hashes
    std::vector<uint64_t> lower_cased;
  };

  WordIds ids_of(const Words& words) const;

  Words translation_;
  Words post_edit_;
  WordIds hypothesis_ = ids_of(translation_);
  WordIds reference_ = ids_of(post_edit_);
};

}  // namespace qestrel
