#include "support/shell.h"
#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Installed : public Pipeline {
 protected:
  void SetUp() override {
    Pipeline::SetUp();
    succeed(fmt::format("cmake --install {} --prefix first; mv first 'moved here'",
                        shell_words({QESTREL_BIN "/.."})));
  }

  // What bash offers for the last of the words.
  static std::string offers(const std::string& words) {
    return succeed(fmt::format(R"(source 'moved here'/share/bash-completion/completions/qestrel
      COMP_WORDS=(qestrel {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
      $(complete -p qestrel | sed 's/.*-F //; s/ .*//') 'moved here/bin/qestrel'; echo -n "${{COMPREPLY[@]}}")",
                               words));
  }
};

TEST_F(Installed, AMovedCopyFindsItsOwnMpiModuleAndRecipes) {
  const std::string qestrel = "'moved here/bin/qestrel' ";
  EXPECT_THAT(succeed(qestrel + "--version"), AllOf(testing::StartsWith("qestrel 0."), HasSubstr("oneDNN"),
                                                    HasSubstr("\ncuda: "), HasSubstr("MPI")));
  write_corpus("data/corpus", 200);
  write_file("moved here/share/qestrel/recipes/mine.ini",
             "[shard.shards]\nlangs = en de\ncorpus = {data}/corpus\n");
  succeed(mpirun(2) + qestrel + "run mine");
  EXPECT_TRUE(fs::exists("runs/mine/shards/manifest.json"));
  expect_refused(qestrel + "run wmt17-quick",
                 {"moved here/share/qestrel/recipes/wmt17-quick.ini", "check --data"});
  expect_refused(qestrel + "run wmt71", {"no file wmt71", "wmt17-best, wmt17-cpu"});
  fs::remove("moved here/lib/libqestrel_mpi.so");
  EXPECT_THAT(shell(qestrel + "--version").err, HasSubstr("cannot load MPI"));
}

TEST_F(Installed, BashCompletesCommandsOptionsChoicesAndRecipes) {
  EXPECT_EQ(offers("s"), "shard synthesize score submit");
  EXPECT_EQ(offers("score --model m --s"), "--src --source-tags --show --submission");
  EXPECT_EQ(offers("pretrain --preset ''"), "tiny small paper");
  EXPECT_EQ(offers("submit wmt19"), "wmt19 wmt19-best");
  EXPECT_EQ(offers("score --src ''"), "");
  EXPECT_EQ(offers("nonsense --"), "");
}

}  // namespace
}  // namespace qestrel
