#include "trainer/infer/beam_search.h"

#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>

namespace qestrel {
namespace {

struct Hypothesis {
  Pieces pieces;
  float score = -INFINITY;  // Its log-probability
  int32_t parent = 0;       // Its place in the beam of the step before
};

struct Candidate {
  float score;
  int32_t parent;
  int32_t piece;
};

// The search for one source.
class Beam {
 public:
  Beam(size_t number, const Pieces& source, int64_t width, int32_t end)
      : number_(number), longest_(2 * source.size() + 10), width_(width), end_(end) {}

  size_t number() const { return number_; }
  const std::vector<Hypothesis>& open() const { return open_; }
  const Pieces& best() const { return best_.pieces; }

  // `candidates` are the best first. Returns whether the search goes on.
  bool advance(const std::vector<Candidate>& candidates) {
    std::vector<Hypothesis> next;
    for (const auto& [score, parent, piece] : candidates) {
      if (next.size() == width_ || std::isinf(score)) break;
      Hypothesis longer = {open_[parent].pieces, score, parent};
      const size_t predicted = longer.pieces.size() + 1;
      if (piece != end_) longer.pieces.push_back(piece);
      if (piece != end_ && predicted < longest_) {
        next.push_back(std::move(longer));
        continue;
      }
      ++finished_;
      longer.score /= float(predicted);
      if (longer.score > best_.score) best_ = std::move(longer);
    }
    if (next.empty() || finished_ >= width_) return false;
    next.resize(width_, {next.front().pieces});
    open_ = std::move(next);
    return true;
  }

 private:
  size_t number_;
  size_t longest_;
  size_t width_;
  int32_t end_;
  std::vector<Hypothesis> open_ = {{.score = 0}};
  Hypothesis best_;
  size_t finished_ = 0;
};

// totals: [beams, hypotheses * pieces]. Each hypothesis has one way to end, so twice the width is enough.
std::vector<std::vector<Candidate>> best_candidates(const at::Tensor& totals, int64_t pieces, int64_t width) {
  const auto [values, places] = totals.topk(std::min(2 * width, totals.size(1)), 1);
  const at::Tensor scores = values.cpu();
  const at::Tensor indices = places.cpu();
  std::vector<std::vector<Candidate>> candidates(totals.size(0));
  for (int64_t i = 0; i < scores.numel(); ++i) {
    const int64_t index = indices.data_ptr<int64_t>()[i];
    candidates[i / scores.size(1)].push_back(
        {scores.data_ptr<float>()[i], int32_t(index / pieces), int32_t(index % pieces)});
  }
  return candidates;
}

}  // namespace

std::vector<Pieces> beam_search(const Translator& translator, const std::vector<Pieces>& sources,
                                int64_t beam, int32_t banned) {
  const c10::AutoGradMode no_graph(false);
  const int32_t end = translator.config().boundary();
  std::vector<Beam> beams;
  beams.reserve(sources.size());
  for (const Pieces& source : sources) beams.emplace_back(beams.size(), source, beam, end);
  std::vector<Pieces> results(sources.size());
  for (DecoderCache cache = translator.begin(sources); !beams.empty();) {
    Pieces last_pieces;
    std::vector<float> scores;
    for (const Beam& each : beams) {
      for (const Hypothesis& open : each.open()) {
        last_pieces.push_back(open.pieces.empty() ? end : open.pieces.back());
        scores.push_back(open.score);
      }
    }
    const at::Tensor totals = translator.next(last_pieces, cache);
    totals.slice(1, cache.steps() == 1 ? end : end + 1).fill_(-INFINITY);
    totals.select(1, banned).fill_(-INFINITY);
    totals.add_(upload_floats(scores, totals.device()).unsqueeze(1));
    const auto candidates = best_candidates(totals.view({std::ssize(beams), -1}), totals.size(1), beam);

    const auto width = int32_t(last_pieces.size() / beams.size());
    std::vector<Beam> going_on;
    std::vector<int32_t> kept_sources;
    std::vector<int32_t> kept_rows;
    for (int32_t i = 0; i < std::ssize(beams); ++i) {
      if (!beams[i].advance(candidates[i])) {
        results[beams[i].number()] = beams[i].best();
        continue;
      }
      kept_sources.push_back(i);
      for (const Hypothesis& open : beams[i].open()) kept_rows.push_back(i * width + open.parent);
      going_on.push_back(std::move(beams[i]));
    }
    beams = std::move(going_on);
    cache.keep_sources(kept_sources);
    cache.keep_hypotheses(kept_rows);
  }
  return results;
}

}  // namespace qestrel
