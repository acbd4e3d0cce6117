#pragma once

#include <string>

#include "support/stored.h"

namespace qestrel {

// XLM-RoBERTa's tokeniser is a SentencePiece model written out as JSON. This turns it back, with the same
// ids. `model` is that of a Hugging Face tokenizer.json, and `character_map` its normaliser's table in
// base64.
std::string sentencepiece_model_of(const nlohmann::json& model, const std::string& character_map);

}  // namespace qestrel
