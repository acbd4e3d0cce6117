#include "tests/fixtures/systems.h"

#include <csignal>

#include "support/text.h"

namespace qestrel {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

class EachSystem : public Systems, public testing::WithParamInterface<std::string> {
 protected:
  // The system's training, which lacks only --out and a length.
  static std::string prepare() {
    make_inputs();
    const std::string& name = GetParam();
    if (name == "RnnPredictor") return kRnn;
    if (name == "Translator") return kTranslator;
    if (name == "Bert") return std::string(kTune) + "--init bert ";
    if (name == "RnnEstimator") {
      succeed(std::string(kRnn) + "--steps 5 --out rnn");
      return std::string(kTune) + "--init rnn --predictor-rate 0.5 ";
    }
    succeed(std::string(kTranslator) + "--steps 60 --out translator");
    return std::string(kTune) + "--init bert --translator translator ";
  }
};

TEST_P(EachSystem, ResumesExactlyAndLearnsTheSameOnThreeRanks) {
  const std::string training = prepare() + "--log-every 1 ";
  const std::string command = training + "--steps 100 --validate-every 20 --save-every 7 --out ";
  succeed(command + "unbroken");
  Background job("exec " + command + "run");
  wait_for_log("run", 30);
  job.signal(SIGKILL);
  EXPECT_EQ(job.wait().status, 137);
  EXPECT_THAT(shell(command + "run").err, HasSubstr("Resuming"));
  EXPECT_TRUE(weights("run") == weights("unbroken"));
  expect_same_log("unbroken", "run", 0);

  succeed(training + "--steps 4 --precision fp32 --out alone");
  succeed(mpirun(3) + training + "--steps 4 --precision fp32 --out ranks");
  expect_same_log("alone", "ranks", 2e-4);
}

INSTANTIATE_TEST_SUITE_P(All, EachSystem,
                         testing::Values("RnnPredictor", "RnnEstimator", "Translator", "Bert",
                                         "BertWithTranslator"),
                         [](const auto& info) { return info.param; });

TEST_F(Systems, TheBiRnnLearnsInTwoStepsAndKeepsItsPredictorFrozen) {
  make_inputs();
  succeed(std::string(kRnn) + "--steps 400 --rate 0.01 --dropout 0 --out rnn");
  EXPECT_LT(log("rnn").back()["dev_loss"].get<double>(), 1.5);  // A guess among the 30 words has 3.4
  succeed(std::string(kTune) + "--init rnn --epochs 10 --out estimator");
  EXPECT_GT(log("estimator").back()["dev_pearson"].get<double>(), 0.5);
  EXPECT_EQ(Json::parse(read_file("estimator/run.json"))["settings"]["--optimiser"], "adadelta");
  EXPECT_EQ(largest_difference("rnn", "estimator"), 0);
  succeed(std::string(kTune) + "--init rnn --steps 5 --predictor-rate 1 --out joint");
  EXPECT_GT(largest_difference("rnn", "joint"), 1e-5);
  expect_refused(std::string(kRnn) + "--heads 2 --out other", {"--model rnn has no --heads"});
  expect_refused(std::string(kRnn) + "--steps 500 --optimiser adadelta --out rnn", {"--optimiser"});
}

TEST_F(Systems, TheTranslatorLearnsAndKeepsEachLineInItsPlace) {
  make_inputs();
  succeed(std::string(kTranslator) + "--steps 1200 --schedule linear --dropout 0 --out translator");
  const std::string command = "qestrel translate --model translator --precision fp32 --threads 1 ";
  succeed(command + "--src dev.en --out found");
  EXPECT_GT(std::stod(succeed("sacrebleu dev.de --input found --score-only")), 60);
  EXPECT_THAT(read_file("found"), testing::AllOf(HasSubstr("ü.\n"), testing::Not(HasSubstr(" ."))));
  EXPECT_EQ(succeed(mpirun(2) + command + "--src dev.en"), read_file("found"));
  EXPECT_EQ(succeed("(sed -n 7p dev.en; echo; sed -n 2p dev.en) | " + command + "--src -"),
            succeed("sed -n 7p found; echo; sed -n 2p found"));

  const std::string paragraph = succeed("xargs <dev.en | " + command + "--src -");
  EXPECT_EQ(std::ranges::count(paragraph, '\n'), 1);
  EXPECT_NEAR(double(split(paragraph).size()) / std::stod(succeed("wc -w <dev.de")), 1, 0.25);
  expect_refused("qestrel score --model translator --src dev.en --mt dev.de", {"is a translator"});
  expect_refused(std::string(kTune) + "--init translator --out run", {"give it as --translator"});
}

TEST_F(Systems, WithATranslatorTheModelScoresItsPseudoReferencesAndHoldsAllItNeeds) {
  make_inputs();
  succeed(std::string(kTranslator) + "--steps 100 --out translator");
  succeed(std::string(kTune) + "--init bert --translator translator --steps 20 --out nmt");
  // The same, by hand
  succeed(
      "mv qe given; cp -r given qe; for set in train dev test; do qestrel translate --model translator "
      "--precision fp32 "
      "--threads 1 --src given/$set.src --out qe/$set.src; done");
  succeed(std::string(kTune) + "--init bert --steps 20 --out plain");
  EXPECT_TRUE(weights("nmt") == weights("plain"));
  expect_refused(std::string(kTune) + "--init bert --translator plain --out run", {"cannot translate"});

  succeed("mv nmt/model moved; rm -r nmt translator bert shards");
  EXPECT_THAT(scores("moved", "given/test"), Pointwise(DoubleNear(1e-6), scores("plain")));
  flip_bit("moved/translator/model.safetensors");
  expect_refused("qestrel inspect moved", {"translator/model.safetensors is damaged"});
}

TEST_F(Systems, APairBeyondThePositionTableIsScoredInFull) {
  make_inputs();
  succeed(std::string(kTune) + "--init bert --steps 20 --out estimator");
  succeed(
      "for i in 1 2 3; do xargs <dev.en; done >long.src; long=$(xargs <dev.de); "
      "printf '%s\\n' \"$long baba\" \"$long 1 2 3\" \"baba ${long#* }\" >long.mt");
  ASSERT_GT(std::stoi(succeed("head -1 long.mt | wc -w")), 400);
  const std::vector<double> found = scores("estimator", "long");
  ASSERT_EQ(found.size(), 3);
  EXPECT_NE(found[0], found[1]);
  EXPECT_NE(found[0], found[2]);
}

TEST_F(Systems, AnEncoderThatDoesNotFitIsRefusedByName) {
  make_inputs();
  const std::string command = std::string(kTune) + "--out run --init ";
  reference("make_encoder.py", "bert partial encoder.layer.2.attention.self.key.bias");
  expect_refused(command + "partial", {"lacks the weight bert.encoder.layer.2.attention.self.key.bias"});
  const auto expect_edit_refused = [&](const std::string& edit, const std::string& message) {
    succeed("rm -rf edited; cp -r bert edited; cd edited; " + edit);
    expect_refused(command + "edited", {message});
  };
  expect_edit_refused(R"(sed -i 's/"bert"/"gpt2"/' config.json)", "the architecture gpt2");
  expect_edit_refused(R"(sed -i 's/{/{"hidden_act": "relu",/' config.json)", "hidden_act \"relu\"");
  expect_edit_refused(R"(sed -i 's/intermediate_size": 64/intermediate_size": 128/' config.json)", "[64,32]");
  expect_edit_refused(R"(sed -i 's/type_vocab_size": 2/type_vocab_size": 1/' config.json)", "cannot hold");
  expect_edit_refused("sed -i s/BertNormalizer/NFKC/ tokenizer.json", "the normaliser NFKC is not supported");
  expect_edit_refused("rm tokenizer.json", "has no tokenizer.json");
  expect_edit_refused("truncate -s 20000 model.safetensors", "is cut short");
  expect_refused(command + "bert --frozen-layers 3", {"below the encoder's 3 layers"});
}

TEST_F(Systems, HeldOutPairsServeAsDevAndShareNoSourceWithTraining) {
  make_inputs();
  succeed("for end in src mt hter; do cat qe/train.$end qe/train.$end >twice.$end; done");
  const std::string command = "qestrel finetune --init bert --train twice --steps 1 ";
  EXPECT_THAT(shell(command + "--hold-out 50 --out run").err, HasSubstr(" 0 of the 50 dev sources"));
  expect_refused(command + "--hold-out 5000 --out other", {"leaves none"});
  expect_refused(command + "--hold-out 50 --dev qe/dev --out other", {"not both"});
}

}  // namespace
}  // namespace qestrel
