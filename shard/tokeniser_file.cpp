#include "shard/tokeniser_file.h"

#include <algorithm>

#include "shard/unigram.h"
#include "support/stored.h"

namespace qestrel {
namespace {

using nlohmann::json;

std::string type_of(const json& part) { return part.is_object() ? part.value("type", "") : "none"; }

// A "Sequence" has its steps under `key`.
std::vector<json> steps_of(const json& part, const char* key) {
  if (part.is_null()) return {};
  return type_of(part) == "Sequence" ? part.at(key).get<std::vector<json>>() : std::vector<json>(1, part);
}

void require_known(bool known, const char* what, const json& part, const fs::path& origin) {
  if (known) return;
  throw InputError("{}: the {} {} is not supported; Qestrel reads the tokenisers of BERT and XLM-RoBERTa",
                   origin.string(), what, type_of(part));
}

// The other steps that are allowed only tidy spaces, which normalised text does not need.
std::string character_map(const json& file, const fs::path& origin) {
  std::string map;
  for (const json& step : steps_of(file.at("normalizer"), "normalizers")) {
    const std::string type = type_of(step);
    const bool spaces =
        type == "Strip" || (type == "Replace" && step.at("pattern").value("Regex", "") == " {2,}");
    require_known(spaces || type == "Precompiled", "normaliser", step, origin);
    if (!spaces) map = step.at("precompiled_charsmap");
  }
  const std::vector<json> steps = steps_of(file.at("pre_tokenizer"), "pretokenizers");
  require_known(!steps.empty() && type_of(steps.back()) == "Metaspace", "pre-tokeniser",
                file.at("pre_tokenizer"), origin);
  return map;
}

std::vector<PairPart> pair_pattern_of(const json& processor, const fs::path& origin) {
  require_known(type_of(processor) == "TemplateProcessing", "post-processor", processor, origin);
  std::vector<PairPart> pattern;
  for (const json& part : processor.at("pair")) {
    const json& fields = part.front();
    const std::string name = fields.at("id");
    if (part.contains("Sequence")) {
      pattern.push_back(
          {name == "A" ? PairPart::Kind::kFirst : PairPart::Kind::kSecond, 0, fields.at("type_id")});
    } else {
      pattern.push_back({PairPart::Kind::kMarker, processor.at("special_tokens").at(name).at("ids").at(0),
                         fields.at("type_id")});
    }
  }
  const auto once = [&](PairPart::Kind kind) {
    return std::ranges::count(pattern, kind, &PairPart::kind) == 1;
  };
  if (!once(PairPart::Kind::kFirst) || !once(PairPart::Kind::kSecond))
    throw InputError("{} has no pattern for a pair of sentences", origin.string());
  return pattern;
}

}  // namespace

TokeniserFile::TokeniserFile(const std::string& bytes, const fs::path& origin) try {
  const json file = parse_json<json>(bytes);
  const json& model = file.at("model");
  // Older files do not name the model's type.
  if (model.contains("max_input_chars_per_word")) {
    const json& normaliser = file.at("normalizer");
    require_known(type_of(normaliser) == "BertNormalizer", "normaliser", normaliser, origin);
    word_piece = std::make_shared<WordPiece>(model, normaliser);
  } else {
    require_known(model.contains("unk_id") && !model.value("byte_fallback", false), "model", model, origin);
    sentencepiece_model = sentencepiece_model_of(model, character_map(file, origin));
  }
  pair_pattern = pair_pattern_of(file.at("post_processor"), origin);
} catch (const json::exception& error) {
  throw InputError("{} is damaged: {}", origin.string(), error.what());
}

}  // namespace qestrel
