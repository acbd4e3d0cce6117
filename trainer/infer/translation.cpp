#include "trainer/infer/translation.h"

#include <algorithm>
#include <numeric>

#include "shard/detokenise.h"
#include "trainer/infer/beam_search.h"

namespace qestrel {
namespace {

// Sources of like length go together, so that their searches end together. The ranks do not change the
// batches.
std::vector<std::vector<size_t>> batches_of(const std::vector<Pieces>& sources, int64_t beam, bool on_gpu) {
  const int64_t most_rows = on_gpu ? 2048 : 256;
  std::vector<size_t> order(sources.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return sources[i].size(); });
  std::vector<std::vector<size_t>> batches;
  for (const size_t i : order) {
    if (batches.empty() || std::ssize(batches.back()) * beam >= most_rows) batches.emplace_back();
    batches.back().push_back(i);
  }
  return batches;
}

}  // namespace

TextTranslator::TextTranslator(const StoredModel& stored, const Compute& compute, int64_t beam)
    : vocabulary_(stored.vocabulary()),
      tokeniser_(vocabulary_),
      translator_(stored.config, compute),
      weights_(stored.folder / ModelConfig::kWeightsName),
      beam_(beam) {
  translator_.parameters().load(stored.verified_weights());
}

// A translator has seen only sentences, and would drop most of a paragraph. So a long source is cut after
// each sentence, and wherever a part grows too long.
std::vector<Pieces> TextTranslator::parts_of(const Segment& source) {
  constexpr size_t kLong = 100;
  constexpr size_t kShortest = 8;  // So that no number or abbreviation stands alone
  const Pieces whole = source.encode(tokeniser_).pieces;
  if (whole.size() <= kLong) return std::vector<Pieces>(whole.empty() ? 0 : 1, whole);
  const auto ends_sentence = [&](int32_t piece) {
    const std::string text = vocabulary_.decode({piece});
    return text == "." || text == "!" || text == "?" || text == "。";
  };
  std::vector<Pieces> parts(1);
  for (const int32_t piece : whole) {
    const size_t size = parts.back().size();
    if (size == kLong || (size >= kShortest && ends_sentence(parts.back().back()))) parts.emplace_back();
    parts.back().push_back(piece);
  }
  return parts;
}

std::vector<std::string> TextTranslator::decode(const std::vector<Pieces>& parts, const World& world) const {
  const auto batches = batches_of(parts, beam_, translator_.device().is_cuda());
  std::vector<std::string> texts(parts.size());
  // The ranks meet every few batches, so that none waits long enough to be taken for hung.
  const size_t ranks = world.size();
  const size_t round = ranks == 1 ? batches.size() : 8 * ranks;
  for (size_t first = 0; first < batches.size(); first += round) {
    const size_t count = std::min(round, batches.size() - first);
    std::vector<std::vector<std::string>> own((count + ranks - 1 - world.rank()) / ranks);
    backend_for(translator_.device()).run_tasks(own.size(), [&](size_t task) {
      world.watchdog().waiting_for("the ranks' translations");
      std::vector<Pieces> sources;
      for (const size_t i : batches[first + task * ranks + world.rank()]) sources.push_back(parts[i]);
      for (const Pieces& pieces : beam_search(translator_, sources, beam_, vocabulary_.unknown()))
        own[task].push_back(vocabulary_.decode(pieces));
    });
    for (size_t rank = 0; const std::string& of_rank : world.gather(Json(own).dump())) {
      for (size_t task = 0; const Json& results : Json::parse(of_rank)) {
        for (size_t i = 0; const size_t part : batches[first + task * ranks + rank])
          texts[part] = results[i++];
        ++task;
      }
      ++rank;
    }
  }
  return texts;
}

std::vector<std::string> TextTranslator::translate(std::span<const Segment> sources, const World& world) {
  weights_.require_unchanged();
  std::vector<Pieces> parts;
  std::vector<size_t> source_of_part;
  for (size_t i = 0; i < sources.size(); ++i) {
    std::ranges::move(parts_of(sources[i]), std::back_inserter(parts));
    source_of_part.resize(parts.size(), i);
  }
  std::vector<std::string> results(sources.size());
  for (size_t i = 0; const std::string& text : decode(parts, world))
    results[source_of_part[i++]] += text + ' ';
  weights_.require_unchanged();
  for (std::string& result : results) result = detokenise(result);
  return results;
}

void PseudoReferences::replace_sources(std::span<SegmentPair> pairs, const World& world) {
  std::vector<Segment> sources;
  for (const SegmentPair& pair : pairs) sources.push_back(pair.source);
  for (size_t i = 0; std::string& text : translation_.translate(sources, world)) {
    // Nothing but spaces would make the pair look as if it had no source.
    if (!text.empty()) pairs[i].source.text = std::move(text);
    ++i;
  }
}

}  // namespace qestrel
