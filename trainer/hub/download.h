#pragma once

#include <string>

#include "support/files.h"

namespace qestrel {

struct Request {
  std::string url;
  std::string token;        // Empty: none. It is not sent on to another host.
  long silent_seconds = 0;  // The transfer fails if nothing comes for this long
};

// Both throw InputError with the cause.
std::string commit_of(const Request& request);  // The answer's X-Repo-Commit header, or ""
void download(const Request& request, File& file);

}  // namespace qestrel
