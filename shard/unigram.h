#pragma once

#include <string>

#include "shard/pair.h"
#include "support/stored.h"

namespace sentencepiece {
class SentencePieceProcessor;
}

namespace qestrel {

// XLM-RoBERTa's tokeniser is a SentencePiece model written out as JSON. This turns it back, with the same
// ids. `model` is that of a Hugging Face tokenizer.json, and `character_map` its normaliser's table in
// base64.
std::string sentencepiece_model_of(const nlohmann::json& model, const std::string& character_map);

// The likeliest pieces of such a model. SentencePiece's own search adds in single precision, so between two
// orders of the same pieces, as in "prettttty", it chooses by rounding, and not as Hugging Face's does.
Pieces likeliest_pieces(const sentencepiece::SentencePieceProcessor& model, std::string_view text);

}  // namespace qestrel
