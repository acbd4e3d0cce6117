// What makes scoring and translating fast or prompt must not change their results.

#include "eval/metrics.h"
#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

class Inference : public Pipeline {
 protected:
  static constexpr const char* kScore = "qestrel score --model estimator --device cpu ";

  static std::vector<double> scores(const std::string& options) {
    return numbers(succeed(kScore + options + " --src qe/test.src --mt qe/test.mt"));
  }

  // The first line is shorter than any compression's mark, and quotes make a table's reader look ahead.
  static void write_questions() {
    succeed(R"((echo; echo B; head -3 qe/test.src; echo '"bab" dab'; echo '"bab') >q.src;)"
            R"((echo k; echo k; head -3 qe/test.mt; echo '"kak" lak'; echo kak) >q.mt)");
  }
};

TEST_F(Inference, AProgramThatKeepsScoreOpenGetsEachAnswerBeforeItAsksAgain) {
  make_estimator();
  write_questions();
  const std::string command = std::string(kScore) + "--precision fp32 ";
  const auto expected = numbers(succeed(command + "--src q.src --mt q.mt"));
  ASSERT_EQ(expected.size(), 7);
  for (const auto& [how, input] : {std::pair{"fifos", "--src src --mt mt"},
                                   {"table", "--src -"},
                                   {"table", "--src - --out -"},
                                   {"bare", "--src - --columns 1 2"}}) {
    const std::string answers =
        reference("converse.py", fmt::format("q.src q.mt {} {}{}", how, command, input));
    EXPECT_THAT(numbers(answers), Pointwise(DoubleNear(1e-5), expected)) << how;
  }
}

TEST_F(Inference, ATableThatStallsAnywhereOrComesThroughASocketGivesTheScoresOfItsFile) {
  make_estimator();
  write_file("sheet.tsv", "A title\n\"source\"\t\"mt\"\nbab\t\"kak\nlak\"\n\"dab\nbab\"\tkak\n");
  const std::string command = std::string(kScore) + "--precision fp32 --src ";
  const auto expected = Pointwise(DoubleNear(1e-5), numbers(succeed(command + "sheet.tsv")));
  EXPECT_THAT(numbers(succeed(R"(while IFS= read -r line; do echo "$line"; sleep 0.7; done <sheet.tsv | )" +
                              command + "-")),
              expected);
  const std::string through_socket =
      "python -c \"import socket, subprocess, sys; a, b = socket.socketpair(); "
      "a.sendall(sys.stdin.buffer.read()); a.close(); "
      "sys.exit(subprocess.run(sys.argv[1:], stdin=b).returncode)\" ";
  EXPECT_THAT(numbers(succeed(through_socket + command + "- <sheet.tsv")), expected);
}

TEST_F(Inference, AModelInUseMayBeRemovedButGivesNoScoreOnceWrittenOver) {
  make_estimator();
  const auto asked_around = [](const std::string& change) {
    return shell(
        fmt::format(R"(rm -rf used answers; cp -r estimator/model used; (printf 'source\tmt\nbab\tkak\n';)"
                    R"(timeout 60 sh -c 'until [ -s answers ]; do sleep 0.1; done'; {}; printf 'bab\tkak\n'))"
                    "| qestrel score --model used --device cpu --src - >answers",
                    change));
  };
  EXPECT_EQ(asked_around("rm -r used").status, 0);
  const auto answers = numbers(read_file("answers"));
  EXPECT_EQ(answers, std::vector(2, answers.at(0)));
  EXPECT_THAT(asked_around("echo >used/model.safetensors").err,
              testing::HasSubstr("written over while in use"));
  EXPECT_EQ(numbers(read_file("answers")).size(), 1);
}

TEST_F(Inference, TranslateAnswersLineByLineTooAndAnyThreadsOrRanksGiveTheSameText) {
  make_predictor();
  succeed(std::string(kPretrain) + "--model translator --steps 150 --out translator");
  write_questions();
  const std::string command = "qestrel translate --model translator --device cpu --precision fp32 --src ";
  EXPECT_EQ(reference("converse.py", "q.src q.mt sources " + command + "-"), succeed(command + "q.src"));
  const std::string expected = succeed(command + "corpus.en --threads 1");
  EXPECT_EQ(succeed(command + "corpus.en --threads 2"), expected);
  EXPECT_EQ(succeed(mpirun(2) + command + "corpus.en --threads 1"), expected);
}

TEST_F(Inference, Int8StaysCloseAndDependsOnNeitherThreadsNorBatch) {
  make_estimator();
  const auto exact = scores("--precision fp32");
  const auto rounded = scores("--precision int8 --threads 1");
  EXPECT_NE(rounded, exact);
  EXPECT_GT(evaluate({exact}, {rounded}).pearson, 0.999);
  EXPECT_THAT(scores("--precision int8 --threads 2"), Pointwise(DoubleNear(2e-6), rounded));
  const std::string last = "--precision int8 --src <(tail -1 qe/test.src) --mt <(tail -1 qe/test.mt)";
  EXPECT_NEAR(numbers(succeed(kScore + last)).at(0), rounded.back(), 2e-6);
  const std::string old_processor = "ONEDNN_MAX_CPU_ISA=AVX2 ATEN_CPU_CAPABILITY=avx2 ";
  EXPECT_THAT(numbers(succeed(old_processor + kScore + "--precision int8 --src qe/test.src --mt qe/test.mt")),
              Pointwise(DoubleNear(0.01), exact));
  expect_refused(std::string(kFinetune) + "--precision int8 --out other", {"int8"});
}

// See trainer/kernels/CMakeLists.txt.
TEST_F(Inference, LibTorchsCopyOfOneDnnTakesOverNoneOfItsSymbols) {
  const std::string bindings = succeed(
      "LD_BIND_NOW=1 LD_DEBUG=bindings qestrel --help 2>&1 | grep 'binding file [^ ]*libdnnl.*symbol "
      ".*dnnl'");
  EXPECT_FALSE(bindings.contains("libtorch"));
}

TEST_F(Inference, Int8IsTheDefaultOnlyForAModelThatPassedItsTrial) {
  make_estimator();
  if (shell("grep -q vnni /proc/cpuinfo").status != 0) GTEST_SKIP() << "this processor has no fast int8";
  const Json trial = read_json("estimator/model/int8.json");
  EXPECT_THAT(trial["agreement"].get<double>(), testing::AllOf(testing::Gt(0.99), testing::Lt(1)));
  const auto rounded = scores("--precision int8");
  const auto by_default_after = [&](double agreement, double change) {
    Json edited = trial;
    edited.update({{"agreement", agreement}, {"pearson_change", change}});
    write_file("estimator/model/int8.json", edited.dump());
    return scores("");
  };
  EXPECT_EQ(by_default_after(0.9995, -0.002), rounded);
  EXPECT_NE(by_default_after(0.9995, -0.004), rounded);
  EXPECT_NE(by_default_after(0.998, 0), rounded);
  fs::remove("estimator/model/int8.json");
  EXPECT_NE(scores(""), rounded);
}

}  // namespace
}  // namespace qestrel
