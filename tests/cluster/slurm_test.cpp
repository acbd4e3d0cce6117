// On the two-node cluster that .ci/slurm starts.

#include <csignal>

#include "support/shell.h"
#include "tests/fixtures/recipe.h"

namespace qestrel {
namespace {

using testing::HasSubstr;
using testing::Not;

class Slurm : public WithRecipe {
 protected:
  void SetUp() override {
    WithRecipe::SetUp();
    if (std::getenv("QESTREL_TEST_SLURM") == nullptr) GTEST_SKIP() << "no test cluster; see .ci/slurm";
    succeed(
        R"(sed -i '12s/.*/steps = 2500\ndim = 32\nff = 64\nlayers = 1\nbatch-tokens = 200\nlog-every = 10\nsave-every = 70/' recipe.ini
               printf '[slurm]\nnodes = 2\ngpus = 1\n' >>recipe.ini)");
  }

  void TearDown() override {
    if (!IsSkipped()) {
      if (HasFailure()) fmt::print("{}", shell("squeue -t all; grep -v ^step */slurm/*.log").out);
      succeed("squeue --noheader --format '%i %Z' | grep -F \"$PWD\" | cut -d' ' -f1 | xargs -r scancel");
      wait_for_empty_queue();
    }
    WithRecipe::TearDown();
  }

  static std::string in_out(const std::string& name) { return fs::path(kOut) / name; }
  static std::string job_log() {
    return without_launchers_nul(read_file(in_out("slurm/pretrain.predictor.log")));
  }
  static void wait_for_empty_queue() { wait_until("[[ -z $(squeue --noheader) ]]"); }
  static std::string inspect(const std::string& path) {
    return succeed("qestrel inspect " + shell_words({path}));
  }

  // Stops the ranks once they have trained some more, so that the test does not race the training.
  static std::vector<int> frozen_ranks(int starts) {
    wait_until(
        fmt::format("grep -q '\"starts\": {}' {}", starts, shell_words({in_out("predictor/run.json")})));
    wait_for_log(in_out("predictor"), 30 * starts);
    std::vector<int> ranks = qestrel_processes("pretrain");
    for (const int rank : ranks) kill(rank, SIGSTOP);
    return ranks;
  }
};

TEST_F(Slurm, ARecipeSurvivesATimeLimitAPreemptionAndAKilledRank) {
  succeed(R"(printf '[slurm.pretrain]\ntime = 1\n' >>recipe.ini)");
  succeed(recipe_command("submit"));

  std::vector<int> ranks = frozen_ranks(1);
  ASSERT_EQ(ranks.size(), 2);
  EXPECT_THAT(inspect(in_out("predictor")), testing::ContainsRegex("slurm +job [0-9]+ RUNNING"));
  EXPECT_THAT(inspect(kOut), testing::ContainsRegex("stage +pretrain.predictor.*PENDING \\(Dependency\\)"));
  EXPECT_THAT(succeed(recipe_command("submit")), Not(HasSubstr("queued as")));
  for (const int rank : ranks)
    wait_until(fmt::format("grep -q 'ShdPnd:.*200$' /proc/{}/status", rank));  // SIGUSR1
  for (const int rank : ranks) kill(rank, SIGCONT);

  frozen_ranks(2);  // SLURM wakes them before it sends its signal
  succeed("sbatch --partition urgent --nodes 2 --exclusive --wrap true");

  ranks = frozen_ranks(3);
  kill(ranks.at(0), SIGKILL);
  kill(ranks.at(1), SIGCONT);
  wait_for_empty_queue();

  EXPECT_THAT(
      job_log(),
      testing::ContainsRegex(
          "node\\[1-2\\].*with a checkpoint.*Requeueing.*with a checkpoint.*Requeueing.*Requeueing.*Wrote"));
  EXPECT_THAT(inspect(kOut), testing::AllOf(HasSubstr("all have finished"), HasSubstr("Pearson")));
  succeed(
      fmt::format("sed '/^.finetune/,$d' recipe.ini >first.ini; {} qestrel run first.ini --data 'my data' "
                  "--out unbroken --device cpu --threads 1",
                  mpirun(2)));
  succeed(recipe_command("run", "unbroken"));
  EXPECT_TRUE(weights(in_out("predictor")) == weights("unbroken/predictor"));
  EXPECT_TRUE(weights(in_out("final")) == weights("unbroken/final"));
  EXPECT_EQ(read_file(in_out("test.scores")), read_file("unbroken/test.scores"));
  EXPECT_THAT(succeed(recipe_command("submit")), Not(HasSubstr("queued as")));
}

TEST_F(Slurm, ScancelStopsTheChainAndTheNextSubmitQueuesTheRest) {
  succeed(recipe_command("submit"));
  frozen_ranks(1);
  succeed("sed 's/steps = 2500/steps = 3000/' recipe.ini >longer.ini");
  expect_refused(fmt::format("qestrel submit longer.ini --data 'my data' --out {} --device cpu --threads 1",
                             shell_words({kOut})),
                 {"queued with other options"});
  succeed("scancel --name pretrain.predictor");
  wait_for_empty_queue();
  EXPECT_THAT(job_log(), Not(HasSubstr("Requeueing")));
  EXPECT_THAT(inspect(in_out("predictor")), testing::AllOf(HasSubstr("stopped"), HasSubstr("CANCELLED")));

  EXPECT_THAT(succeed(recipe_command("submit")),
              testing::MatchesRegex("pretrain[^\n]*\nfinetune[^\n]*\nscore[^\n]*\neval[^\n]*\n"));
  wait_for_empty_queue();
  EXPECT_THAT(job_log(), HasSubstr("Resuming"));
  EXPECT_THAT(read_file(in_out("test.results")), HasSubstr("Pearson"));
}

TEST_F(Slurm, UnderMpirunRanksThatHangAtTheWarningAreRequeuedInTime) {
  succeed(R"(printf '[slurm.pretrain]\nlauncher = mpirun --bind-to none\nwarning = 4\n' >>recipe.ini)");
  const std::string warn = "scancel --batch --signal USR1 --name pretrain.predictor";
  succeed(recipe_command("submit"));
  frozen_ranks(1);
  succeed(warn);
  for (const int rank : frozen_ranks(2)) kill(rank, SIGCONT);
  succeed(warn);
  wait_for_empty_queue();
  EXPECT_THAT(job_log(),
              testing::ContainsRegex("did not stop in time.*with a checkpoint.*status was 75.*Wrote"));
  EXPECT_TRUE(fs::exists(in_out("test.results")));
}

TEST_F(Slurm, AJobThatGetsNowhereGivesUpAndLeavesNothingPending) {
  succeed("sed -i 's/^save-every.*/rate = 1e14/' recipe.ini; echo 'tries = 2' >>recipe.ini");
  succeed(recipe_command("submit"));
  wait_for_empty_queue();
  EXPECT_THAT(job_log(), testing::ContainsRegex(
                             "not been finite.*Requeueing.*not been finite.*Giving up: 2 starts in a row"));
  EXPECT_THAT(inspect(kOut),
              testing::ContainsRegex("pretrain.predictor[^\n]*FAILED.*eval.test[^\n]*CANCELLED"));
}

TEST_F(Slurm, BadInputInAJobIsNotTriedAgain) {
  succeed(recipe_command("submit") + " --site <(printf '[slurm.pretrain]\\nsbatch = --hold\\n')");
  wait_until("test -f " + shell_words({in_out("shards/manifest.json")}));
  flip_bit(in_out("shards/train-00000.h5"));
  succeed("scontrol release $(squeue --noheader --name pretrain.predictor --format %i)");
  wait_for_empty_queue();
  EXPECT_THAT(job_log(),
              testing::AllOf(HasSubstr("train-00000.h5 is damaged"), Not(HasSubstr("Requeueing"))));
}

TEST_F(Slurm, WhatItWouldRefuseIsFoundBeforeAnyJobIsQueued) {
  succeed(R"(printf '[slurm.eval]\npartition = elsewhere\n' >>recipe.ini)");
  expect_refused(recipe_command("submit"), {"eval.test", "nvalid partition"});
  EXPECT_EQ(succeed("squeue --noheader"), "");
}

TEST_F(Slurm, TheDoctorSeesBothNodesAndTasksWithoutMpiAreRefused) {
  EXPECT_THAT(succeed("srun --mpi=pmix --nodes 2 qestrel doctor --threads 1 --precision fp32"),
              testing::ContainsRegex("node1.*node2.*on 2 ranks: ok"));
  expect_refused("srun --nodes 2 qestrel doctor", {"--mpi=pmix"});
}

}  // namespace
}  // namespace qestrel
