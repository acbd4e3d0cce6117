#pragma once

#include "support/stored.h"

namespace qestrel {

// One TensorBoard event file. Each start of a run begins a new one, which tells TensorBoard to forget
// the steps from `first_step` on in the older files.
class EventFile {
 public:
  EventFile(const fs::path& folder, int64_t start_number, int64_t first_step);

  // Each number of the object is a scalar.
  void write(int64_t step, const Json& figures);

 private:
  void write_event(int64_t step, const std::string& content);

  File file_;
};

}  // namespace qestrel
