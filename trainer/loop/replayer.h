#pragma once

#include <map>

#include "trainer/model/model.h"

namespace qestrel {

// Called between a pass's two halves, or after both, with each term's sum.
using OnSums = std::function<void(const at::Tensor&)>;

void backward_after(const std::vector<Loss>& losses, const OnSums& on_sums);

// Does small passes of training in a few fixed shapes, and replays each shape's recorded kernels as a CUDA
// graph. Launching them one by one takes a host longer than it takes a GPU to run them.
// A replay gives the same bits as the launches, so whether there is one changes no result.
class Replayer {
 public:
  // `when` is on, off, or auto: if replaying a pass measures faster than launching it.
  Replayer(const RepeatableModel& model, std::string when, int ranks)
      : model_(model), when_(std::move(when)), ranks_(ranks) {}

  // Filling a larger pass up to a fixed shape would cost more than its launches do. And the graphs hold
  // memory of their own.
  bool suits(const Slice& pass) const { return count_tokens(pass.pairs) <= most_tokens_; }

  // The forward and the backward pass.
  void run(const Slice& pass, const Step& step, const OnSums& on_sums);

  int64_t replays() const { return replays_; }

 private:
  struct Shape {
    int passes = 0;
    double seconds = 0;  // Of its last pass, while `when` is auto
    Batch batch;         // What the graph reads
    std::function<void()> replay;
  };

  void launch(Shape& shape, const Batch& batch, const Step& step, const OnSums& on_sums);
  void replay(Shape& shape, const Batch& batch, const Step& step, const OnSums& on_sums);
  double seconds_of(const std::function<void()>& work) const;

  const RepeatableModel& model_;
  std::string when_;
  int ranks_;
  int64_t most_tokens_ = std::min<int64_t>(16384, model_.pass_tokens() / 4);
  std::unique_ptr<Recorder> recorder_ = backend_for(model_.device()).recorder();
  Step step_;        // These two serve all graphs
  at::Tensor sums_;  // [terms]
  std::map<std::array<int64_t, 5>, Shape> shapes_;
  int64_t replays_ = 0;
};

}  // namespace qestrel
