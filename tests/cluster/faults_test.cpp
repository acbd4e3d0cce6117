#include <csignal>

#include "cluster/devices.h"
#include "support/progress.h"
#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Faults : public Pipeline {
 protected:
  static std::string endless() { return std::string(kPretrain) + "--steps 1000000 --log-every 1 --out run "; }

  static Finished after_signal_to_a_rank(int signal, size_t which) {
    fs::remove_all("run");
    Background job("exec " + mpirun(3) + endless() + "--timeout 5");
    wait_for_log("run", 5);
    const Stopwatch watch;
    kill(qestrel_processes("pretrain").at(which), signal);
    Finished finished = job.wait();
    wait_until("flock -n run/lock true");
    EXPECT_LT(watch.seconds(), 30);
    EXPECT_NE(finished.status, 0);
    EXPECT_THAT(qestrel_processes("pretrain"), testing::IsEmpty());
    return finished;
  }
};

TEST_F(Faults, ARankThatStallsEndsTheJobWithTheStepAndTheWait) {
  make_shards();
  for (const size_t which : {0, 2}) {
    EXPECT_THAT(after_signal_to_a_rank(SIGSTOP, which).err,
                ContainsRegex("timed out after 5 s .* waiting for the other ranks.* at step [0-9]+"));
  }
}

TEST_F(Faults, ARankThatDiesEndsTheJobWithTheStepAndTheWait) {
  make_shards();
  for (const size_t which : {0, 2}) {
    EXPECT_THAT(after_signal_to_a_rank(SIGKILL, which).err,
                ContainsRegex("waiting for the other ranks.* at step [0-9]+"));
  }
}

TEST_F(Faults, AJobSuspendedAsAWholeGoesOnAndOneRanksSignalStopsAll) {
  make_shards();
  Background job("exec " + mpirun(2) + endless() + "--timeout 4");
  wait_for_log("run", 5);
  const std::vector<int> ranks = qestrel_processes("pretrain");
  for (const int rank : ranks) kill(rank, SIGSTOP);
  sleep(5);
  for (const int rank : ranks) kill(rank, SIGCONT);
  wait_for_log("run", log("run").size() + 50);
  kill(ranks.at(1), SIGUSR1);
  EXPECT_EQ(job.wait().status, 75);
  EXPECT_THAT(listing("run/checkpoints"), testing::Contains(fmt::format("step-{:09}", log("run").size())));
}

TEST_F(Faults, ASecondJobIsRefusedButAKilledJobBlocksNothing) {
  make_shards();
  for (const size_t lines : {5, 200}) {
    Background job("exec " + endless() + "--threads 1 --save-every 3");
    wait_for_log("run", fs::exists("run") ? log("run").size() + lines : lines);
    expect_refused(endless() + "--threads 1", {"another job is training in run"});
    EXPECT_EQ(Json::parse(succeed("qestrel inspect run --json"))["state"], "training");
    job.signal(SIGKILL);
    EXPECT_EQ(job.wait().status, 137);
  }
}

TEST_F(Faults, ShardsOpenWithoutLocksAndOnAReadOnlyMount) {
  make_shards();
  succeed(fmt::format("flock shards/train-00000.h5 {} --steps 2 --out locked", kPretrain));
  if (shell("unshare --map-root-user --mount true").status != 0) GTEST_SKIP() << "this user cannot mount";
  succeed(fmt::format(
      "unshare --map-root-user --mount bash -ec 'mount -o bind,ro shards shards; {} --steps 2 --out run'",
      kPretrain));
  EXPECT_TRUE(weights("run") == weights("locked"));
}

TEST(Devices, TwoRanksOnOneGpuAreRefusedByName) {
  EXPECT_THAT(refusal([] { require_own_devices({"GPU 1 of a", "GPU 1 of b", "GPU 2 of a", "GPU 1 of b"}); }),
              HasSubstr("ranks 1 and 3 both have GPU 1 of b"));
  EXPECT_EQ(refusal([] { require_own_devices({"GPU 1 of a", "GPU 1 of b", "GPU 2 of a"}); }), "");
}

TEST(Devices, ARankTakesItsOwnGpuWhetherItSeesAllOrOnlyThatOne) {
  EXPECT_EQ(device_of_rank(3, 4), 3);
  EXPECT_EQ(device_of_rank(3, 1), 0);
}

}  // namespace
}  // namespace qestrel
