#pragma once

#include "support/byte_stream.h"

namespace qestrel {

// Undoes gzip. libarchive could do that, but it skips gzip's checksum
// and ignores a damaged second member, so a corrupt file would pass as other or shorter text.
Bytes gunzipped(Bytes source, const fs::path& name);

[[noreturn]] void refuse_as_corrupt(const fs::path& name, const char* cause);

}  // namespace qestrel
