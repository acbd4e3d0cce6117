#include "trainer/loop/checkpoints.h"

#include "support/hash.h"
#include "support/progress.h"
#include "support/staged.h"

namespace qestrel {
namespace {

constexpr Format kFormat = {"qestrel checkpoint", 1};
constexpr const char* kStateName = "state.json";
constexpr size_t kKept = 3;

fs::path buffer_file(const fs::path& folder, const std::string& name) {
  return folder / (name + ".safetensors");
}

std::string checksum_of(const RunState& state) { return to_hex(hash_text(Json(state).dump())); }

}  // namespace

void Checkpoints::save(RunState state) const {
  world_.on_root([&] {
    Staged staged(run_.checkpoint(state.step));
    const fs::path& folder = staged.make_folder();
    for (const auto& [name, flat] : buffers_) {
      write_safetensors(buffer_file(folder, name), parameters_.named(flat));
      state.checksums[name] = file_checksum(buffer_file(folder, name));
    }
    write_stored(folder / kStateName, kFormat, {{"state", state}, {"checksum", checksum_of(state)}});
    staged.commit();

    // This also clears away what a kill during an earlier save left, and damaged checkpoints from later
    // steps.
    std::vector<fs::path> kept;
    for (const int64_t step : run_.checkpoint_steps()) {
      if (step <= state.step && kept.size() < kKept) kept.push_back(run_.checkpoint(step));
    }
    for (const auto& entry : fs::directory_iterator(kept.front().parent_path())) {
      const std::string name = entry.path().filename();
      const bool ours = name.starts_with("step-") || name.starts_with(".step-");
      if (ours && std::ranges::find(kept, entry.path()) == kept.end()) fs::remove_all(entry);
    }
  });
}

RunState Checkpoints::verified_state(int64_t step) const {
  const fs::path folder = run_.checkpoint(step);
  const Json stored = read_stored(folder / kStateName, kFormat);
  RunState state;
  try {
    stored.at("state").get_to(state);
  } catch (const Json::exception&) {
    state = {};
  }
  if (stored.value("checksum", Json()) != checksum_of(state)) {
    throw InputError("{} is damaged: its checksum does not match", (folder / kStateName).string());
  }
  for (const auto& buffer : buffers_)
    require_checksum(buffer_file(folder, buffer.first), state.checksums[buffer.first]);
  return state;
}

RunState Checkpoints::restore() const {
  std::string chosen;
  world_.on_root([&] {
    const auto steps = run_.checkpoint_steps();
    for (const int64_t step : steps) {
      try {
        chosen = Json(verified_state(step)).dump();
        return;
      } catch (const NewerFormat&) {
        throw;
      } catch (const InputError& error) {
        if (step == steps.back()) {
          throw InputError("{}, and no older checkpoint is left; remove {} to start again", error.what(),
                           run_.path().string());
        }
        tell(fmt::format("{}. Trying the checkpoint before it.", error.what()));
      }
    }
  });
  world_.broadcast(chosen);
  if (chosen.empty()) return {};
  auto state = Json::parse(chosen).get<RunState>();
  for (const auto& [name, flat] : buffers_) {
    read_safetensors(buffer_file(run_.checkpoint(state.step), name), parameters_.named(flat));
  }
  return state;
}

}  // namespace qestrel
