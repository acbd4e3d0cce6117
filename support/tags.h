#pragma once

// Word-level labels, and WMT's way of writing them.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace qestrel {

struct Field;

// 1 for BAD and 0 for OK.
using Tags = std::vector<int8_t>;

// A translation of N words has N + 1 gaps, and one is BAD if words are missing there.
enum TagKind : uint8_t { kWords, kGaps, kSourceWords };
constexpr std::array kTagKinds = {kWords, kGaps, kSourceWords};

template <class T>
using ByKind = std::array<T, kTagKinds.size()>;

constexpr ByKind<const char*> kTagKindNames = {"words", "gaps", "source_words"};

// OK, BAD, 0 or 1, in any letter case.
bool is_tag(std::string_view word);

// Each throws an InputError that names the line.
Tags parse_tags(const Field& line);
Tags parse_source_tags(const Field& line, size_t words);
ByKind<Tags> words_and_gaps(const Tags& line, size_t words, const std::string& where);  // Of N or 2N + 1

// With the gaps, if there are any, around the words.
std::string tags_line(const Tags& words, const Tags& gaps = {});

}  // namespace qestrel
