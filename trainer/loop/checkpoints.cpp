#include "trainer/loop/checkpoints.h"

#include "support/hash.h"
#include "support/progress.h"
#include "support/staged.h"

namespace qestrel {
namespace {

constexpr Format kFormat = {"qestrel checkpoint", 1};
constexpr const char* kStateName = "state.json";
constexpr size_t kKept = 3;
constexpr const char* kWeights = "model";  // So its file is the model's own

fs::path buffer_file(const fs::path& folder, const std::string& name) {
  return folder / (name + ".safetensors");
}

std::string checksum_of(const RunState& state) { return to_hex(hash_text(Json(state).dump())); }

}  // namespace

Checkpoints::Checkpoints(const RunFolder& run, Model& model, const Belongings& belongings, Buffers buffers,
                         const World& world)
    : run_(run), model_(model), belongings_(belongings), buffers_(std::move(buffers)), world_(world) {
  buffers_[kWeights] = model_.parameters().values();
}

void Checkpoints::save(const RunState& state) {
  wait();
  world_.watchdog().waiting_for("a checkpoint to be written");
  world_.on_root([&] { write(state, buffers_); });
}

void Checkpoints::start_saving(const RunState& state) {
  wait();
  if (!world_.is_root()) return;
  for (const auto& [name, flat] : buffers_) {
    at::Tensor& copy = copies_[name];
    if (!copy.defined())
      copy = flat_buffer(flat.numel(), at::dtype(at::kFloat).pinned_memory(flat.is_cuda()));
    copy.copy_(flat);
  }
  saving_ = std::async(std::launch::async, [this, state] { write(state, copies_); });
}

bool Checkpoints::saving_has_ended() const {
  return is_saving() && saving_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void Checkpoints::wait() {
  world_.watchdog().waiting_for("the last checkpoint to be written");
  world_.on_root([&] {
    if (is_saving()) saving_.get();
  });
}

void Checkpoints::write(RunState state, const Buffers& buffers) const {
  Staged staged(run_.checkpoint(state.step));
  const fs::path& folder = staged.make_folder();
  state.checksums.clear();
  for (const auto& [name, flat] : buffers) {
    const fs::path file = buffer_file(folder, name);
    state.checksums[file.filename()] = name == kWeights
                                           ? model_.write(folder, flat, belongings_, state.step)
                                           : write_safetensors(file, model_.parameters().named(flat));
  }
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    const std::string name = entry.path().lexically_relative(folder);
    if (entry.is_regular_file() && !state.checksums.contains(name))
      state.checksums[name] = file_checksum(entry);
  }
  write_stored(folder / kStateName, kFormat, {{"state", state}, {"checksum", checksum_of(state)}});
  File::append(run_.log()).sync();  // The state counts on the log's lines
  staged.commit();
  prune(state);
}

// This also clears away what a kill during an earlier save left, and damaged checkpoints from later steps.
void Checkpoints::prune(const RunState& state) const {
  std::vector<fs::path> kept;
  for (const int64_t step : run_.checkpoint_steps()) {
    if (step <= state.step && (kept.size() < kKept || step == state.best_step))
      kept.push_back(run_.checkpoint(step));
  }
  for (const auto& entry : fs::directory_iterator(run_.checkpoints())) {
    const std::string name = entry.path().filename();
    const bool ours = name.starts_with("step-") || name.starts_with(".step-");
    if (ours && !std::ranges::contains(kept, entry.path())) fs::remove_all(entry);
  }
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
  for (const auto& [name, checksum] : state.checksums) require_checksum(folder / name, checksum);
  return state;
}

RunState Checkpoints::restore() const {
  std::string chosen;
  world_.watchdog().waiting_for("a checkpoint to be read");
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
    read_safetensors(buffer_file(run_.checkpoint(state.step), name), model_.parameters().named(flat));
  }
  model_.parameters().assign(buffers_.at(kWeights));
  return state;
}

}  // namespace qestrel
