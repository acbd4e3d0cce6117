// What qestrel submit does before it needs SLURM. cluster/slurm_test.cpp has the rest.

#include "cluster/job_script.h"
#include "support/shell.h"
#include "tests/fixtures/recipe.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace qestrel {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Submit : public WithRecipe {
 protected:
  static std::vector<std::string> scripts(const std::string& options = "") {
    const std::string text = succeed(recipe_command("submit") + " --dry-run " + options);
    std::vector<std::string> parts;
    for (size_t start = 0; start < text.size(); start += parts.back().size()) {
      parts.push_back(text.substr(start, text.find("#!/", start + 1) - start));
    }
    return parts;
  }
};

TEST_F(Submit, EachStageGetsFittingResources) {
  write_file("site.ini", R"([slurm]
partition = gpu
account = mt
time = 1-00:00:00
nodes = 4
gpus = 8
cpus = 6
modules = cuda/13.0 openmpi
sbatch = --constraint=a100
  "--comment=two words"
[slurm.cpu]
partition = serial
[slurm.estimator]
gpus = 2
)");
  succeed(R"(printf '[slurm]\naccount = mine\n' >>recipe.ini)");
  const auto jobs = scripts("--site site.ini");
  ASSERT_EQ(jobs.size(), 6);
  EXPECT_THAT(
      jobs, testing::Each(AllOf(HasSubstr("--account=mine\n"), HasSubstr("#SBATCH --comment=\"two words\"\n"),
                                HasSubstr("module load cuda/13.0 openmpi"))));
  for (const int serial : {0, 1, 5}) {
    EXPECT_THAT(jobs[serial], AllOf(HasSubstr("--partition=serial\n"), HasSubstr("--nodes=1\n"),
                                    Not(HasSubstr("--gres")), Not(HasSubstr("srun "))));
  }
  EXPECT_THAT(jobs[2], AllOf(HasSubstr("--nodes=4\n#SBATCH --ntasks-per-node=8\n#SBATCH --gres=gpu:8\n"),
                             HasSubstr("USR1@180"), HasSubstr("srun --mpi=pmix")));
  EXPECT_THAT(jobs[3], HasSubstr("--nodes=1\n#SBATCH --ntasks-per-node=2\n#SBATCH --gres=gpu:2\n"));
  EXPECT_THAT(jobs[4], AllOf(HasSubstr("--gres=gpu:1\n"), Not(HasSubstr("--signal"))));
  EXPECT_FALSE(fs::exists(kOut));
}

TEST_F(Submit, AJobWithGpusDoesNotFallBackToTheCpu) {
  succeed(R"(printf '[slurm]\ngpus = 1\n' >>recipe.ini)");
  EXPECT_THAT(succeed("qestrel submit recipe.ini --data 'my data' --dry-run"), HasSubstr("--device cuda"));
  succeed("sed -i '/^mt = /a precision = int8' recipe.ini");
  EXPECT_THAT(scripts()[4], AllOf(HasSubstr("int8"), Not(HasSubstr("--gres"))));
}

TEST_F(Submit, OnlyWhatIsUnfinishedOrOutOfDateIsQueued) {
  succeed(recipe_command("run"));
  EXPECT_THAT(succeed(recipe_command("submit")), HasSubstr("Pearson"));
  succeed("sed -i 's|mt = {qe}/test.mt|mt = {qe}/test.pe|' recipe.ini");
  EXPECT_THAT(scripts(),
              testing::ElementsAre(HasSubstr("job-name=score.test"), HasSubstr("job-name=eval.test")));
  succeed("sed -i '17s/3/4/' recipe.ini");
  EXPECT_THAT(scripts(),
              testing::ElementsAre(HasSubstr("job-name=finetune.estimator"), testing::_, testing::_));
  succeed("sed -i '12s/3/4/' recipe.ini");
  expect_refused(recipe_command("submit"), {"recipe.ini, line 13", "now to be trained further"});
  succeed("sed -i '12s/steps = 4/seed = 2/' recipe.ini");
  expect_refused(recipe_command("submit"), {"recipe.ini, line 9", "--seed was 1 and is now 2"});
}

TEST_F(Submit, BadDataOrSettingsAreRefusedBeforeAnythingIsQueued) {
  const std::vector<std::pair<std::string, std::string>> faults = {
      {"[slurm]\ngpu = 4", "site.ini, line 2: slurm has no option \"gpu\""},
      {"[slurm]\nnodes = two", "site.ini, line 2: --nodes takes a whole number"},
      {"[slurm]\ntime = 2h", "site.ini, line 2: \"2h\" is no time limit"},
      {"[slurm]\nsbatch = -C a100", "site.ini, line 2: write each sbatch option as --name=value"},
      {"[slurm.pretrian]\nnodes = 2", "site.ini, line 1: expected [slurm]"}};
  for (const auto& [site, message] : faults) {
    write_file("site.ini", site);
    expect_refused(recipe_command("submit") + " --site site.ini", {message});
  }
  expect_refused("qestrel submit recipe.ini --data 'my data' --out $'a\\n#SBATCH --nodes=9' --device cpu",
                 {"a line break"});
  succeed(
      R"(for side in src mt; do echo a >qe.$side; done; echo high >qe.hter; sed '15s|{qe}/train|qe|' recipe.ini >labels.ini)");
  expect_refused("qestrel submit labels.ini --data 'my data'", {"labels.ini, line 13", "qe.hter, line 1"});
  succeed("echo more >>'my data/corpus.de'");
  expect_refused(recipe_command("submit"), {"corpus.de has 1,001"});
}

TEST(JobScript, ReadsEveryFormOfTimeLimit) {
  const std::vector<std::pair<std::string, int>> limits = {{"90", 5400},       {"2:30", 150},
                                                           {"1:02:03", 3723},  {"2-3", 183'600},
                                                           {"1-0:30", 88'200}, {"1-01:01:01", 90'061}};
  for (const auto& [text, seconds] : limits) EXPECT_EQ(seconds_of_time_limit(text), seconds) << text;
}

RC_GTEST_PROP(JobScript, TheShellGetsEachWordAsItIs, ()) {
  const auto word =
      *rc::gen::container<std::string>(rc::gen::elementOf(std::string("aü '\"\\$`(){}*;&|~#!\n-")));
  RC_ASSERT(run_program({"printf", "<%s>", word}).output == '<' + word + '>');
}

}  // namespace
}  // namespace qestrel
