#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qestrel {

std::string_view trim(std::string_view text);

// The non-empty runs of `text` between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t\r");

// Valid UTF-8 without NUL, which is how UTF-16 looks when it is read as UTF-8.
bool is_text(std::string_view bytes);

int64_t count_characters(std::string_view text);  // Unicode's code points

// With a space for each tab, line break, no-break space and other white space of Unicode.
std::string with_plain_spaces(std::string_view text);

// As one cell that a terminal or a spreadsheet shows as text.
std::string spreadsheet_text(std::string_view text);

std::string lower_ascii(std::string_view text);

// A finite number with a decimal point or a decimal comma, and nothing else.
std::optional<double> parse_number(std::string_view text);

std::string with_commas(int64_t number);     // 23,000
std::string clock_time(double seconds);      // 1:02:03 or 2:03
std::string excerpt(std::string_view text);  // The start of a user's text, in quotes, for a message

}  // namespace qestrel
