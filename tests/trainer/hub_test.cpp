#include "support/shell.h"
#include "tests/fixtures/systems.h"

namespace qestrel {
namespace {

using testing::HasSubstr;

class Hub : public Systems {
 protected:
  void SetUp() override {
    Systems::SetUp();
    make_inputs();
    succeed("mkdir -p hub/someone hub/private; cp -r bert hub/someone/tiny; mv bert hub/private/tiny");
    server_ = std::make_unique<Background>(
        fmt::format("exec python3 {} hub address", shell_words({QESTREL_SOURCE "/tests/references/hub.py"})));
    wait_until("test -s address");
  }

  void TearDown() override {
    server_.reset();
    Systems::TearDown();
  }

  static Finished at_hub(const std::string& command) {
    return shell("unset ${!HF_@}; export no_proxy=127.0.0.1 HF_HOME=$PWD/home HF_ENDPOINT=$(<address); " +
                 command);
  }

  static std::string tune(const std::string& name) {
    return fmt::format("{} --steps 2 --init {} --out run", kTune, name);
  }

  static void expect_failure(const std::string& command, const std::string& message) {
    const Finished finished = at_hub(command);
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, HasSubstr(message));
    EXPECT_FALSE(fs::exists("run"));
  }

 private:
  std::unique_ptr<Background> server_;
};

TEST_F(Hub, AModelIsDownloadedOnceIntoTheStandardCacheAndThenNeedsNoNetwork) {
  EXPECT_EQ(at_hub(mpirun(2) + tune("someone/tiny")).status, 0);
  const std::string model = "home/hub/models--someone--tiny/";
  EXPECT_TRUE(read_file(model + "snapshots/" + read_file(model + "refs/main") + "/model.safetensors") ==
              read_file("hub/someone/tiny/model.safetensors"));
  succeed("rm -r hub; mv run first");
  const Finished again = at_hub("HF_HUB_OFFLINE=1 " + tune("someone/tiny"));
  EXPECT_EQ(again.status, 0) << again.err;
  fs::remove_all("home");
  EXPECT_FALSE(scores("first").empty());
}

TEST_F(Hub, AFailedDownloadNamesItsCauseAndLeavesNothingThatPassesForTheModel) {
  expect_failure(tune("someone/else"), "404");
  expect_failure("HF_HUB_OFFLINE=1 " + tune("someone/tiny"), "HF_HUB_OFFLINE is set");
  expect_failure(tune("private/tiny"), "401");
  expect_failure("touch cut; HF_TOKEN=secret " + tune("private/tiny"), "model.safetensors");
  EXPECT_EQ(at_hub("rm cut; HF_TOKEN=secret " + tune("private/tiny")).status, 0);
}

TEST_F(Hub, ARecipeDownloadsBeforeItsFirstStageAndADryRunDoesNot) {
  write_file("recipe.ini",
             "[shard.shards]\nlangs = en de\ncorpus = corpus\n[finetune.bert]\ninit = someone/else\ntrain = "
             "qe/train\ndev = qe/dev\n");
  EXPECT_EQ(at_hub("qestrel submit recipe.ini --dry-run --device cpu --out run").status, 0);
  expect_failure("qestrel run recipe.ini --out run", "404");
  // A stand-in for SLURM that notes whether the weights are there when it is given a job.
  succeed("sed -i s/else/tiny/ recipe.ini; mkdir bin; ln -s $(type -P true) bin/squeue");
  write_file(
      "bin/sbatch",
      "#!/bin/sh\ncase \"$*\" in *test-only*) exit;; esac\nls home/hub/*tiny/snapshots/* >>seen\necho 1\n");
  const Finished queued =
      at_hub("chmod +x bin/sbatch; PATH=$PWD/bin:$PATH qestrel submit recipe.ini --device cpu --out run");
  ASSERT_EQ(queued.status, 0) << queued.err;
  EXPECT_THAT(read_file("seen"), testing::StartsWith("config.json\nmodel.safetensors\ntokenizer.json\n"));
}

}  // namespace
}  // namespace qestrel
