#include "support/output_file.h"

#include <algorithm>

#include "support/error.h"

namespace qestrel {

OutputFile::OutputFile(const fs::path& path) : file_(open(path)) {}

File OutputFile::open(const fs::path& path) {
  if (path.empty() || path == "-") return File::standard_output();
  if (fs::is_directory(path))
    throw InputError("{} is a folder, where a file is to be written", path.string());
  if (fs::is_other(path) || path.parent_path() == "/dev") return File::append(path);
  return File::create(staged_.emplace(path).path());
}

void OutputFile::write(std::string_view bytes) {
  file_.write(bytes);
  file_.flush();
}

void OutputFile::commit() {
  if (staged_) staged_->commit();
}

void require_apart(const std::vector<fs::path>& outputs, std::vector<fs::path> inputs) {
  for (const fs::path& output : outputs) {
    if (output.empty() || is_pipe(output)) continue;
    const auto is_same = [&](const fs::path& input) {
      return !input.empty() && !is_pipe(input) &&
             fs::weakly_canonical(fs::absolute(input)) == fs::weakly_canonical(fs::absolute(output));
    };
    if (std::ranges::any_of(inputs, is_same))
      throw InputError("{} would be overwritten: the command names it twice", output.string());
    inputs.push_back(output);
  }
}

}  // namespace qestrel
