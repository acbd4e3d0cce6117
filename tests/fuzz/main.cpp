// libFuzzer's entry points. QESTREL_FUZZ names the target, and the current folder holds its samples.

#include <algorithm>
#include <cstdlib>

#include "support/error.h"
#include "tests/fuzz/targets.h"

namespace qestrel {
namespace {

std::vector<FuzzTarget> all_targets() {
  std::vector<FuzzTarget> targets = parser_targets();
  for (FuzzTarget& target : loader_targets()) targets.push_back(std::move(target));
  return targets;
}

const FuzzTarget& chosen_target() {
  static const std::vector<FuzzTarget> targets = all_targets();
  const char* name = std::getenv("QESTREL_FUZZ");
  const auto found = std::ranges::find(targets, name != nullptr ? name : "", &FuzzTarget::name);
  if (found != targets.end()) return *found;
  for (const FuzzTarget& target : targets) fmt::print("{}\n", target.name);
  std::exit(name == nullptr ? 0 : 2);
}

}  // namespace

void replace_file(const fs::path& path, std::string_view content) {
  File file = File::create(path);
  file.write(content);
  file.flush();
}

}  // namespace qestrel

// The samples are the first inputs.
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  using namespace qestrel;
  const FuzzTarget& target = chosen_target();
  fs::create_directory("inputs");
  for (size_t i = 0; i < target.files.size(); ++i)
    replace_file(fmt::format("inputs/sample-{}", i), char(i) + read_file(target.files[i]));
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  using namespace qestrel;
  if (size == 0) return -1;
  const FuzzTarget& target = chosen_target();
  const fs::path& file = target.files[bytes[0] % target.files.size()];
  const std::string sample = read_file(file);
  replace_file(file, {reinterpret_cast<const char*>(bytes) + 1, size - 1});
  try {
    target.read(file);
  } catch (const InputError& refusal) {
    if (std::string_view(refusal.what()).empty()) throw;
  }
  replace_file(file, sample);
  return 0;
}
