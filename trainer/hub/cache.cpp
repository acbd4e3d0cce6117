#include "trainer/hub/cache.h"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cstdlib>
#include <thread>

#include "support/error.h"
#include "support/progress.h"
#include "support/staged.h"
#include "support/text.h"
#include "trainer/hub/download.h"

namespace qestrel {
namespace {

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != 0 ? value : otherwise;
}

fs::path hub_home() {
  return variable("HF_HOME", variable("XDG_CACHE_HOME", variable("HOME") + "/.cache") + "/huggingface");
}

std::string content_or_empty(const fs::path& path) {
  return fs::exists(path) ? boost::trim_copy(read_file(path)) : "";
}

bool is_offline() {
  const std::string value = boost::to_upper_copy(variable("HF_HUB_OFFLINE"));
  return value == "1" || value == "ON" || value == "YES" || value == "TRUE";
}

bool is_commit(const std::string& text) { return text.size() == 40 && boost::all(text, boost::is_xdigit()); }

Request request_for(const std::string& name, const std::string& revision, const std::string& file) {
  const std::string endpoint =
      boost::trim_right_copy_if(variable("HF_ENDPOINT", "https://huggingface.co"), boost::is_any_of("/"));
  return {fmt::format("{}/{}/resolve/{}/{}", endpoint, name, revision, file),
          variable("HF_TOKEN", content_or_empty(variable("HF_TOKEN_PATH", hub_home() / "token"))),
          long(parse_number(variable("HF_HUB_DOWNLOAD_TIMEOUT")).value_or(60))};
}

// Holds the model's lock, so that jobs which start together download once.
File locked(const fs::path& cache, const fs::path& model) {
  fs::create_directories(cache / ".locks" / model.filename());
  File lock = File::append(cache / ".locks" / model.filename() / "qestrel.lock");
  while (!lock.try_lock()) std::this_thread::sleep_for(std::chrono::milliseconds(200));
  return lock;
}

}  // namespace

bool is_hub_name(const fs::path& name) {
  const std::string text = name;
  if (text.empty() || std::ranges::count(text, '/') > 1 || fs::exists(name) || fs::exists(name.parent_path()))
    return false;
  return std::ranges::all_of(name, [](const fs::path& part) {
    const std::string word = part;
    return !word.empty() && word.front() != '.' &&
           boost::all(word, boost::is_alnum() || boost::is_any_of("-_."));
  });
}

fs::path hub_file(const std::string& name, const std::string& file) {
  const fs::path cache = variable("HF_HUB_CACHE", hub_home() / "hub");
  const fs::path model = cache / ("models--" + boost::replace_all_copy(name, "/", "--"));
  const auto known_commit = [&] { return content_or_empty(model / "refs/main"); };
  const auto place = [&] { return model / "snapshots" / known_commit() / file; };
  if (fs::exists(place())) return place();
  if (is_offline()) {
    throw InputError(
        "{} is not a folder, its {} is not in the Hugging Face cache {}, and HF_HUB_OFFLINE is set", name,
        file, cache.string());
  }
  const File lock = locked(cache, model);
  if (fs::exists(place())) return place();

  tell(fmt::format("Downloading {} of {} into {}.", file, name, cache.string()));
  const Staged staged(cache / ".locks" / model.filename() / file);
  std::string commit = known_commit();
  try {
    if (commit.empty()) commit = commit_of(request_for(name, "main", file));
    if (!is_commit(commit)) throw InputError("the answer for its {} is not from a Hugging Face hub", file);
    File out = File::create(staged.path());
    download(request_for(name, commit, file), out);
    out.sync();
  } catch (const InputError& error) {
    throw InputError("{} is not a folder, and not a Hugging Face model that can be had: {}", name,
                     error.what());
  }
  fs::create_directories(model / "snapshots" / commit);
  fs::rename(staged.path(), model / "snapshots" / commit / file);
  write_file(model / "refs/main", commit);
  return place();
}

}  // namespace qestrel
