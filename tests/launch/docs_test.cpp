#include "tests/fixtures/systems.h"

namespace qestrel {
namespace {

class Manual : public Systems {};

TEST_F(Manual, EveryCommandAndExampleInItRuns) {
  make_inputs();
  EXPECT_GT(std::stoi(succeed("python3 '" QESTREL_SOURCE "/tests/launch/run_docs.py'")), 40);
}

}  // namespace
}  // namespace qestrel
