#include <csignal>
#include <random>
#include <thread>

#include "tests/fixtures/pipeline.h"

namespace qestrel {
namespace {

class Soak : public Pipeline {};

// ./run soak runs this. A kill hits one rank, at a random moment of the start, of a step or of a save.
TEST_F(Soak, DISABLED_AHundredKillsEndWithTheSameBytes) {
  make_shards();
  const auto seed = std::random_device()();
  fmt::println("Seed {}", seed);
  std::mt19937 random(seed);
  const std::string command = mpirun(2) + kPretrain + "--log-every 1 --validate-every 50 ";
  int in_saves = 0;
  for (int kills = 1; kills <= 100;) {
    const size_t lines =
        fs::exists("run/log.jsonl") ? std::ranges::count(read_file("run/log.jsonl"), '\n') : 0;
    Background job(fmt::format("exec {}--steps 100000 --save-every {} --out run", command, 1 + random() % 4));
    const bool early = random() % 5 == 0;
    if (!early) wait_for_log("run", lines + 1);
    std::vector<int> ranks;
    while (ranks.empty()) ranks = qestrel_processes("pretrain");
    std::this_thread::sleep_for(std::chrono::milliseconds(random() % (early ? 1500 : 200)));
    ASSERT_EQ(kill(ranks[random() % ranks.size()], SIGKILL), 0) << job.wait().err;
    const Finished finished = job.wait();
    ASSERT_THAT(finished.err, testing::Not(testing::HasSubstr("damaged")));
    in_saves += shell("ls -d run/checkpoints/.step-*.partial").status == 0 ? 1 : 0;
    if (kills++ % 10 == 0)
      fmt::println("{} kills, at step {}; {} left a save unfinished", kills - 1, lines, in_saves);
  }
  EXPECT_GT(in_saves, 0);

  const std::string finish =
      fmt::format("{}--steps {} --out ", command, std::ranges::count(read_file("run/log.jsonl"), '\n') + 20);
  succeed(finish + "run");
  succeed(finish + "unbroken");
  EXPECT_TRUE(weights("run") == weights("unbroken"));
  expect_same_log("unbroken", "run", 0);
  reference("events.py", "run");
}

}  // namespace
}  // namespace qestrel
