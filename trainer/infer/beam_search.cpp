#include "trainer/infer/beam_search.h"

#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>

#include "trainer/kernels/cross_entropy.h"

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

// The likeliest next pieces of each hypothesis.
class Continuations {
 public:
  // Pieces from `limit` on are ruled out, as is `banned`. One of the others may end the hypothesis.
  Continuations(const at::Tensor& logits, int64_t limit, int32_t banned, int64_t width) {
    const at::Tensor totals = log_sums(logits);
    logits.slice(1, limit).fill_(-INFINITY);
    logits.select(1, banned).fill_(-INFINITY);
    const auto [values, places] =
        backend_for(logits.device()).largest(logits, std::min(width + 1, logits.size(1)));
    log_probabilities_ = values.sub_(totals.unsqueeze(1)).cpu();
    pieces_ = places.cpu();
  }

  // Of a beam whose hypotheses begin at row `first`. The best come first.
  std::vector<Candidate> of(const Beam& beam, int64_t first) const {
    const int64_t each = pieces_.size(1);
    const float* gain = log_probabilities_.data_ptr<float>() + first * each;
    const int64_t* piece = pieces_.data_ptr<int64_t>() + first * each;
    std::vector<Candidate> candidates;
    for (int32_t parent = 0; parent < std::ssize(beam.open()); ++parent) {
      for (int64_t i = 0; i < each; ++i)
        candidates.push_back({beam.open()[parent].score + *gain++, parent, int32_t(*piece++)});
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
    return candidates;
  }

 private:
  at::Tensor log_probabilities_;  // [hypotheses, a few]
  at::Tensor pieces_;
};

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
    for (const Beam& each : beams) {
      for (const Hypothesis& open : each.open())
        last_pieces.push_back(open.pieces.empty() ? end : open.pieces.back());
    }
    const int64_t limit = cache.steps() == 0 ? end : end + 1;
    const Continuations continuations(translator.next(last_pieces, cache), limit, banned, beam);

    const auto width = int32_t(last_pieces.size() / beams.size());
    std::vector<Beam> going_on;
    std::vector<int32_t> kept_sources;
    std::vector<int32_t> kept_rows;
    for (int32_t i = 0; i < std::ssize(beams); ++i) {
      if (!beams[i].advance(continuations.of(beams[i], int64_t(i) * width))) {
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
