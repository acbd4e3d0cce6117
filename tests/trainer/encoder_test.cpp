#include <c10/core/GradMode.h>

#include <iostream>

#include "shard/normalise.h"
#include "shard/tokeniser.h"
#include "support/text.h"
#include "tests/fixtures/files.h"
#include "trainer/hub/pretrained_encoder.h"
#include "trainer/model/bert.h"

namespace qestrel {
namespace {

std::vector<std::string> hard_texts() {
  return {"Click the \"Layers\" panel's menu button (Ctrl+Shift+N), then choose File > Save As…",
          "Wählen Sie „Größe ändern“, um Bilder auf 3,5 × 10² cm zu vergrößern.",
          "¿Qué pasó? ÉL DIJO: «¡Niño, aquí!» İstanbul'da ΟΔΟΣ",
          "中文abc字符 and 日本語のテキスト, 한국어 ＦＵＬＬ ｗｉｄｔｈ ﬁ ½ ™",
          "Привет, мир! مرحبا می‌خواهم नमस्ते ภาษาไทย",
          "emoji 🙂🙂 \uE000 \uFFFD private a\u0301 " + std::string(120, 'a'),
          "[SEP] <s> &amp; don &apos;t @-@ ##ba",
          "baba cede fifa koku"};
}

// With QESTREL_DATA, also every line of its QE sets.
std::vector<std::string> all_texts() {
  std::vector<std::string> texts = hard_texts();
  const char* data = std::getenv("QESTREL_DATA");
  if (data == nullptr) return texts;
  for (const auto& entry : fs::recursive_directory_iterator(fs::path(data) / "qe")) {
    const fs::path ending = entry.path().extension();
    if (ending != ".src" && ending != ".mt" && ending != ".pe") continue;
    const std::string content = read_file(entry);
    for (const auto line : split(content, "\n")) texts.emplace_back(line);
  }
  return texts;
}

class Encoders : public InFolder {
 protected:
  static void write_ours(const std::string& name, size_t number, const std::vector<std::string>& texts) {
    const PretrainedEncoder pretrained(name);
    Tokeniser tokeniser(pretrained.vocabulary);
    Json ours;
    for (const std::string& text : texts) {
      ours["texts"].push_back(normalise(text));
      ours["ids"].push_back(tokeniser.encode(text).pieces);
    }
    std::vector<Pair> pairs;
    for (size_t i = 0; i + 1 < texts.size(); i += i < hard_texts().size() ? 1 : texts.size() / 20 + 1) {
      ours["pairs"].push_back(Json::array({normalise(texts[i]), normalise(texts[i + 1])}));
      pairs.push_back({tokeniser.encode(texts[i]).pieces, tokeniser.encode(texts[i + 1]).pieces});
    }
    write_file(fmt::format("{}.json", number), ours.dump());

    const c10::AutoGradMode no_graph(false);
    BertEstimator model(pretrained.config, pretrained.vocabulary.pair_pattern(), {});
    model.load_pretrained(pretrained.weights);
    const JoinedPairs input = model.joined({pairs});
    const at::Tensor states = model.last_layer(input, {}).slice(0, 0, -input.pairs.lengths.back());
    write_safetensors(fmt::format("{}.safetensors", number), {{"states", states}});
  }

  static void expect_as_transformers(const std::string& names, const std::vector<std::string>& texts) {
    for (size_t number = 0; const auto name : split(names)) write_ours(std::string(name), number++, texts);
    const std::string output = reference("encoder.py", names);
    std::cout << output;
    EXPECT_EQ(split(output, "\n").size(), split(names).size());
    for (const auto line : split(output, "\n")) {
      const Json result = Json::parse(line);
      EXPECT_EQ(result["differing"], Json::array()) << result["model"];
      EXPECT_LT(result["error"].get<double>(), 1e-4) << result["model"];
    }
  }

  void SetUp() override {
    InFolder::SetUp();
    if (shell("python3 -c 'import importlib.util as u; assert u.find_spec(\"transformers\")'").status != 0)
      GTEST_SKIP() << "transformers is not installed";
  }
};

TEST_F(Encoders, TinyOnesGiveTheIdsAndStatesOfTransformers) {
  reference("make_encoder.py", "bert bert");
  reference("make_encoder.py", "xlm-roberta roberta");
  expect_as_transformers("bert roberta", hard_texts());
}

TEST_F(Encoders, PublishedOnesGiveTheIdsAndStatesOfTransformers) {
  const char* names = std::getenv("QESTREL_TEST_ENCODERS");
  if (names == nullptr) GTEST_SKIP() << "QESTREL_TEST_ENCODERS names no models";
  expect_as_transformers(names, all_texts());
}

}  // namespace
}  // namespace qestrel
