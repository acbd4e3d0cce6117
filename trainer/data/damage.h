#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace qestrel {

struct TextPair {
  std::string source;
  std::string target;
};

// What is done to a good translation. All from kUntranslated on are gross errors, which QE sets lack.
enum class Damage : uint8_t { kNone, kWords, kUntranslated, kUnrelated, kCutOff, kRepeated, kNumbers };

constexpr std::array kDamageNames = {"none",    "words",    "untranslated", "unrelated",
                                     "cut-off", "repeated", "numbers"};

// Each kind's weight in the draw. kNumbers takes part only for a sentence with a digit.
using DamageMix = std::array<double, kDamageNames.size()>;

struct Damaged {
  Damage kind;
  std::string translation;
};

// Makes errors of one kind in `pair.target`. Wrong words come from `pair.source` and from the targets of
// `others`. The same `key` gives the same errors.
Damaged damage(const TextPair& pair, const std::vector<TextPair>& others, const DamageMix& kinds,
               uint64_t key);

}  // namespace qestrel
