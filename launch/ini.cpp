#include "launch/ini.h"

#include <iomanip>
#include <sstream>

#include "support/error.h"
#include "support/lines.h"
#include "support/text.h"

namespace qestrel {
namespace {

void append_words(std::string_view text, std::vector<std::string>& words) {
  std::istringstream stream{std::string(text)};
  for (std::string word;
       (stream >> std::ws) && stream.peek() != '#' && stream.peek() != ';' && stream >> std::quoted(word);) {
    words.push_back(word);
  }
}

}  // namespace

std::vector<IniSection> read_ini(const fs::path& path) {
  std::vector<IniSection> sections;
  for (LineReader reader(path); reader.next();) {
    const std::string_view line = trim(reader.text());
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    const size_t equals =
        line.starts_with('-') ? std::string_view::npos : line.substr(0, line.find_first_of("#;\"")).find('=');
    if (line.starts_with('[') && line.contains(']')) {
      sections.push_back({std::string(trim(line.substr(1, line.find(']') - 1))), reader.where()});
    } else if (sections.empty()) {
      throw InputError("{}: expected a [command.name] section, not {}", reader.where(), excerpt(line));
    } else if (auto& entries = sections.back().entries; equals != std::string_view::npos) {
      entries.push_back({std::string(trim(line.substr(0, equals))), {}, reader.where()});
      append_words(line.substr(equals + 1), entries.back().words);
    } else if (!entries.empty() && line.data() != reader.line().data()) {
      append_words(line, entries.back().words);
    } else {
      throw InputError("{}: expected key = value, not {}", reader.where(), excerpt(line));
    }
  }
  return sections;
}

void at_line(const std::string& where, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    throw InputError("{}: {}", where, error.what());
  }
}

Arguments store_entry(const IniEntry& entry, const Options& options, const std::string& owner) {
  const Options::Option* option = options.find(entry.key);
  if (option == nullptr) throw InputError("{} has no option {}", owner, excerpt(entry.key));
  Arguments words = entry.words;
  if (words.empty()) throw InputError("{} needs a value", entry.key);
  if (words.size() > 1 && !option->many)
    throw InputError("{} takes one value; put one with spaces in quotes", entry.key);
  if (option->value_name.empty()) {
    if (words.front() == "false") return {};
    if (words.front() != "true") throw InputError("{} takes true or false", entry.key);
    words.clear();
  }
  option->store(words);
  words.insert(words.begin(), "--" + entry.key);
  return words;
}

}  // namespace qestrel
