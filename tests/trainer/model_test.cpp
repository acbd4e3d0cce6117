#include <ATen/Parallel.h>
#include <ATen/ops/randn_like.h>

#include "support/hash.h"
#include "tests/fixtures/devices.h"
#include "trainer/infer/estimates.h"
#include "trainer/loop/updater.h"
#include "trainer/model/bert.h"
#include "trainer/model/bidirectional.h"
#include "trainer/model/rnn.h"
#include "trainer/model/translator.h"

namespace qestrel {
namespace {

ModelConfig small_config() {
  return {.sizes = {.dim = 64, .ff = 96, .heads = 2, .layers = 2, .embedding = 24, .units = 20},
          .vocabulary_size = 100,
          .encoder = {.positions = 50, .types = 2, .epsilon = 1e-12}};
}

std::vector<Pair> random_pairs(int count, uint64_t longest = 40) {
  uint64_t draws = 0;
  const auto sentence = [&] {
    Pieces pieces(1 + mix(1, draws++) % longest);
    for (auto& piece : pieces) piece = int32_t(mix(1, draws++) % 100);
    return pieces;
  };
  std::vector<Pair> pairs;
  for (int i = 0; i < count; ++i) {
    Pair& pair = pairs.emplace_back(Pair{sentence(), sentence(), float(i % 5) / 4});
    for (const TagKind kind : kTagKinds) {
      for (size_t j = 0; i % 4 != kind + 1 && j < pair.places(kind); ++j)
        pair.tags[kind].push_back(int8_t(int(mix(i, j) % 3) - 1));
    }
  }
  return pairs;
}

// Notes how many operations were still waiting for their backward pass when each sum was started.
class Recorder final : public Collectives {
 public:
  explicit Recorder(Parameters& parameters) : parameters_(parameters) {}

  void start_sum(std::span<float> values) override {
    int open = 0;
    for (const auto& slot : parameters_.slots()) open += slot.parameter.open_uses;
    sums.push_back({values, {values.begin(), values.end()}, open});
  }
  void finish() override {}

  struct Sum {
    std::span<float> values;
    std::vector<float> at_start;
    int open_uses;
  };
  std::vector<Sum> sums;

 private:
  Parameters& parameters_;
};

class Models : public OnEachDevice {
 protected:
  Step step(float dropout) const {
    return make_step({.term_scale = {0.01F, 0.02F, 0.01F, 0.01F}, .dropout_key = 3}, dropout, compute.device);
  }

  at::Tensor gradient(Model& model, const std::vector<Slice>& passes) const {
    model.parameters().allocate_gradients();
    for (const Slice& pass : passes) backward(model.losses(pass, step(0.1F)));
    return model.parameters().grads();
  }

  static std::vector<std::unique_ptr<Estimator>> estimators(const Compute& where) {
    using Kind = PairPart::Kind;
    const std::vector<PairPart> pattern = {{Kind::kMarker, 1}, {Kind::kFirst}, {Kind::kSecond, 0, 1}};
    const Objective objective = {.loss = "mse", .tag_weight = 1, .frozen_layers = 1};
    std::vector<std::unique_ptr<Estimator>> models;
    ModelConfig config = small_config();
    config.tags = {true, true, true};
    models.push_back(std::make_unique<BidirectionalEstimator>(config, where, objective));
    models.push_back(std::make_unique<RnnEstimator>(small_config(), where, objective));
    models.push_back(std::make_unique<BertEstimator>(config, pattern, where, objective));
    return models;
  }

  static std::vector<std::unique_ptr<Model>> every_model(const Compute& where) {
    std::vector<std::unique_ptr<Model>> models;
    models.push_back(std::make_unique<BidirectionalPretraining>(small_config(), where));
    models.push_back(std::make_unique<RnnPretraining>(small_config(), where));
    models.push_back(std::make_unique<Translator>(small_config(), where));
    for (auto& estimator : estimators(where)) models.push_back(std::move(estimator));
    for (const auto& model : models) model->parameters().randomise(1);
    return models;
  }

  // `states_of` gives a row for each piece of `side`.
  void expect_blind(Pieces Pair::* side, uint64_t longest,
                    const std::function<at::Tensor(const Batch&)>& states_of) const {
    const auto states = [&](const std::vector<Pair>& pairs) {
      return states_of(pack({pairs}, small_config().boundary(), compute.device));
    };
    const std::vector<Pair> pairs = random_pairs(3, longest);
    const at::Tensor before = states(pairs);
    int64_t row = 0;
    for (size_t sentence = 0; sentence < pairs.size(); ++sentence) {
      const size_t length = (pairs[sentence].*side).size();
      for (size_t j = 0; j < length; ++j, ++row) {
        std::vector<Pair> changed = pairs;
        (changed[sentence].*side)[j] ^= 1;
        const at::Tensor differs = states(changed).ne(before).any(1).cpu();
        EXPECT_FALSE(differs[row].item<bool>()) << "piece " << j << " of sentence " << sentence;
        // Every other piece of its sentence does see it, and no other sentence does.
        EXPECT_EQ(differs.narrow(0, row - int64_t(j), int64_t(length)).sum().item<int64_t>(), length - 1);
        EXPECT_EQ(differs.sum().item<int64_t>(), length - 1);
      }
    }
  }
};

TEST_P(Models, NoPredictorSeesThePieceThatItPredicts) {
  BidirectionalPretraining model(small_config(), compute);
  model.parameters().randomise(1);
  const Predictors& both = model.predictors();
  expect_blind(&Pair::target, 40,
               [&](const Batch& batch) { return both.of_target.states(batch.source, batch.target, {}); });
  expect_blind(&Pair::source, 40,
               [&](const Batch& batch) { return both.of_source.states(batch.target, batch.source, {}); });
}

// Its sentences are short, since an untrained GRU soon forgets.
TEST_P(Models, NorDoesTheBiRnn) {
  RnnPretraining model(small_config(), compute);
  model.parameters().randomise(1);
  expect_blind(&Pair::target, 9, [&](const Batch& batch) { return model.predictor().states(batch, {}); });
}

TEST_P(Models, AScoreDoesNotDependOnItsBatch) {
  std::vector<Pair> pairs = random_pairs(60);
  pairs.push_back(random_pairs(1, 1000).front());
  for (const auto& estimator : estimators(compute)) {
    Parameters& parameters = estimator->parameters();
    parameters.randomise(1);
    parameters.assign(parameters.values().mul(2));  // So that the scores differ widely
    const std::vector<double> together = scores_of(estimate_pairs(*estimator, pairs, {}, world));
    EXPECT_GT(std::ranges::max(together) - std::ranges::min(together), 0.02);
    for (size_t i = 0; i < pairs.size(); ++i) {
      EXPECT_NEAR(estimator->estimate(std::span(pairs).subspan(i, 1))[0].score, together[i],
                  sixteen_bits() ? 5e-3 : 1e-5);
    }
  }
}

TEST_P(Models, TheGradientIsTheSlopeOfTheLoss) {
  const std::vector<Pair> pairs = random_pairs(8);
  for (const auto& model : every_model(compute)) {
    const at::Tensor slope = gradient(*model, {{pairs}}).clone();
    const at::Tensor start = model->parameters().values().slice(0, -slope.numel()).clone();
    // Uphill, but by another amount for each weight.
    const at::Tensor uphill = slope.mul(at::randn_like(slope).abs());
    const at::Tensor move = uphill.div(uphill.norm()).mul(sixteen_bits() ? 0.1 : 0.005);
    const auto loss = [&](double sign) {
      model->parameters().assign(start.add(move, sign));
      const auto terms = model->losses({pairs}, step(0.1F));
      double sum = 0;
      for (size_t i = 0; i < terms.size(); ++i) sum += (i == 1 ? 0.02 : 0.01) * terms[i].sum.item<double>();
      return sum;
    };
    EXPECT_NEAR((loss(1) - loss(-1)) / 2 / slope.mul(move).sum().item<double>(), 1,
                sixteen_bits() ? 0.2 : 0.005);
  }
}

TEST_P(Models, TheGradientIsThatOfTheCpuInFp32HoweverTheBatchIsSplit) {
  const std::vector<Pair> pairs = random_pairs(12);
  const auto expected = every_model({});
  const auto models = every_model(compute);
  std::vector<Slice> passes = passes_of_rank(pairs, 0, 1, 150);
  ASSERT_GT(passes.size(), 2);
  passes.emplace_back();  // A rank without sentences
  for (size_t i = 0; i < models.size(); ++i) {
    EXPECT_LT(relative_error(gradient(*models[i], passes), gradient(*expected[i], {{pairs}})),
              sixteen_bits() ? 5e-2 : 1e-5);
  }
}

TEST_P(Models, TheSameStepsGiveTheSameBits) {
  const std::vector<Pair> pairs = random_pairs(300, 150);
  const TrainOptions options = {.rate = 0.01, .warmup = 1};
  const auto first = every_model(compute);
  const auto second = every_model(compute);
  for (size_t i = 0; i < first.size(); ++i) {
    for (Model* model : {first[i].get(), second[i].get()}) {
      Updater updater(*model, options, 2, world);
      for (const int step : {1, 2}) updater.update(pairs, step);
    }
    EXPECT_TRUE(first[i]->parameters().values().equal(second[i]->parameters().values()));
  }
}

// The parameter is the number of threads. Two take a direction each, and either may finish first.
class Buckets : public testing::TestWithParam<int> {
 protected:
  Buckets() { at::set_num_threads(GetParam()); }
  ~Buckets() override { at::set_num_threads(usual_threads_); }

 private:
  int usual_threads_ = at::get_num_threads();
};

TEST_P(Buckets, StartDuringTheBackwardPassWithTheirFinalValuesAndCoverEveryGradient) {
  BidirectionalEstimator model(small_config(), {}, {.tag_weight = 0});
  Parameters& parameters = model.parameters();
  parameters.randomise(1);
  parameters.allocate_gradients();
  auto owned = std::make_unique<Recorder>(parameters);
  const Recorder& recorder = *owned;
  GradientBuckets buckets(parameters, std::move(owned), 100'000);
  const std::vector<Pair> pairs = random_pairs(4);
  const auto losses = model.losses({pairs}, make_step({.term_scale = {1}}, 0, at::kCPU));
  const at::Tensor totals = losses[0].sum.clone();
  buckets.begin(totals);
  backward(losses);
  buckets.finish();

  ASSERT_GT(recorder.sums.size(), 10);
  const at::Tensor unsummed = parameters.grads().clone();
  for (size_t i = 1; i < recorder.sums.size(); ++i) {
    const auto& [values, at_start, open_uses] = recorder.sums[i];
    EXPECT_TRUE(std::ranges::equal(values, at_start)) << "bucket " << i;
    const bool last = i + 1 == recorder.sums.size();
    // The later half waits for both directions, so on two threads it may start only when all is done.
    if (GetParam() == 1 || last || i <= recorder.sums.size() / 2) {
      EXPECT_EQ(open_uses > 0, !last) << "bucket " << i;
    }
    const at::Tensor part =
        unsummed.narrow(0, values.data() - parameters.grads().data_ptr<float>(), std::ssize(values));
    part.sub_(parameters.grads().narrow(0, part.storage_offset(), part.numel()));
  }
  EXPECT_FALSE(unsummed.any().item<bool>());
}

INSTANTIATE_TEST_SUITE_P(OnThreads, Buckets, testing::Values(1, 2));
INSTANTIATE_TEST_SUITE_P(Each, Models, OnEachDevice::all(), OnEachDevice::name);

}  // namespace
}  // namespace qestrel
