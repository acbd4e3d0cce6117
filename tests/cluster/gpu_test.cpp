// What one GPU can show of training on several.

#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class Gpu : public Pipeline {
 protected:
  // Large enough for several buckets.
  static constexpr const char* kTrain =
      "qestrel pretrain --shards shards --preset small --device cuda --log-every 1 --validate-every 5 ";

  void SetUp() override {
    Pipeline::SetUp();
    make_shards();
    const Finished probe = shell(std::string(kTrain) + "--steps 1 --out probe");
    if (probe.err.contains("no GPU is visible")) GTEST_SKIP() << probe.err;
  }

  static std::string on_one_gpu(int ranks) { return "CUDA_VISIBLE_DEVICES=0 " + mpirun(ranks); }
};

TEST_F(Gpu, OneRankUnderNcclAndTwoThatShareItMakeTheSameUpdate) {
  const std::string command = std::string(kTrain) + "--precision fp32 --steps 10 ";
  succeed(command + "--out alone");
  succeed(on_one_gpu(1) + command + "--out nccl");
  succeed(on_one_gpu(2) + command + "--collectives mpi --out shared");
  EXPECT_TRUE(weights("nccl") == weights("alone"));
  EXPECT_LT(largest_difference("alone", "shared"), 1e-5);
  expect_same_log("alone", "shared", 1e-4);
}

TEST_F(Gpu, AResumedRunEndsWithTheSameBytes) {
  succeed(std::string(kTrain) + "--steps 20 --out unbroken");
  succeed(std::string(kTrain) +
          "--steps 15 --save-every 5 --out run; rm -r run/model run/checkpoints/step-000000015");
  succeed(std::string(kTrain) + "--steps 20 --out run");
  EXPECT_TRUE(weights("run") == weights("unbroken"));
}

TEST_F(Gpu, GraphsChangeNoBit) {
  for (const char* model : {"bidirectional", "translator"}) {
    for (const char* graphs : {"on", "off"})
      succeed(fmt::format("{0} --model {1} --steps 60 --graphs {2} --out {1}-{2}", kTrain, model, graphs));
    EXPECT_TRUE(weights(model + std::string("-on")) == weights(model + std::string("-off"))) << model;
  }
}

TEST_F(Gpu, TheDoctorChecksNcclAndRefusesTwoRanksOnOne) {
  EXPECT_THAT(succeed("qestrel doctor --device cuda"), HasSubstr("NCCL on 1 rank: ok"));
  EXPECT_THAT(succeed(on_one_gpu(2) + "qestrel doctor --collectives mpi"), HasSubstr("MPI on 2 ranks: ok"));
  const Finished refused = shell(on_one_gpu(2) + kTrain + "--steps 1 --out run");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("ranks 0 and 1 both have the GPU"));
}

}  // namespace
}  // namespace qestrel
