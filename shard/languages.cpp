#include "shard/languages.h"

#include <unicode/locid.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace qestrel {

bool is_language_code(std::string_view code) {
  for (const char* const* known = icu::Locale::getISOLanguages(); *known != nullptr; ++known) {
    if (code.size() == 2 && code == *known) return true;
  }
  return false;
}

int language_fit(std::string_view tag, std::string_view wanted) {
  const auto plain = [](char byte) { return byte == '_' || byte == '@' ? '-' : byte | 0x20; };
  const auto [in_tag, in_wanted] = std::ranges::mismatch(tag, wanted, {}, plain, plain);
  if (in_tag == tag.end() && in_wanted == wanted.end()) return 2;
  if (in_tag != tag.end() && in_wanted != wanted.end()) return 0;
  return plain(in_tag == tag.end() ? *in_wanted : *in_tag) == '-' ? 1 : 0;
}

bool is_reversed(const Languages& tags, const Languages& wanted, const fs::path& file) {
  const auto fit = [](const std::string& tag, const std::string& language) {
    return tag.empty() ? 1 : language_fit(tag, language);
  };
  const int straight = fit(tags.source, wanted.source) * fit(tags.target, wanted.target);
  const int reversed = fit(tags.source, wanted.target) * fit(tags.target, wanted.source);
  if (straight == 0 && reversed == 0) {
    throw InputError("{} translates {}into {}, not between {} and {}", file.string(),
                     tags.source.empty() ? "" : excerpt(tags.source) + ' ', excerpt(tags.target),
                     wanted.source, wanted.target);
  }
  return reversed > straight;
}

std::optional<Languages> languages_in_name(const fs::path& file, const Languages& wanted) {
  const std::string name = lower_ascii(file.filename().string());
  const auto words = split(name, "._- ");
  const auto place_of = [&](const std::string& language) {
    return std::ranges::find_if(words,
                                [&](std::string_view word) { return language_fit(word, language) > 0; });
  };
  const auto source = place_of(wanted.source);
  const auto target = place_of(wanted.target);
  // A region may stand between them.
  if (source != words.end() && target != words.end() && std::abs(source - target) <= 2)
    return source <= target ? wanted : Languages{wanted.target, wanted.source};
  for (const std::string_view part : split(name, "._")) {
    const auto codes = split(part, "-");
    if (codes.size() < 2) continue;
    Languages pair = {std::string(codes.end()[-2]), std::string(codes.back())};
    if (pair.source != pair.target && is_language_code(pair.source) && is_language_code(pair.target))
      return pair;
  }
  return std::nullopt;
}

Column language_column(const std::string& language, const Column& role) {
  const icu::Locale locale(language.c_str());
  std::vector<std::string> names = {header_key(language), locale.getISO3Language()};
  for (const icu::Locale& reader : {icu::Locale::getEnglish(), locale}) {
    icu::UnicodeString name;
    std::string utf8;
    names.push_back(header_key(locale.getDisplayLanguage(reader, name).toUTF8String(utf8)));
  }
  std::erase(names, "");
  Column column = {role.role};
  for (const char* region : {"", "-"}) {
    for (const char* before : {"", "source-", "target-", "src-", "tgt-", "text-", "sentence-"}) {
      for (const std::string& name : names) column.names.push_back(before + name + region);
    }
  }
  column.names.append_range(role.names);
  return column;
}

}  // namespace qestrel
