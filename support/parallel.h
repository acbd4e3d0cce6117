#pragma once

#include <cstddef>
#include <functional>

namespace qestrel {

// Calls `work(item, thread)` for each item below `count`, on up to `threads` threads. Exceptions come
// through.
void parallel_for(size_t count, int threads, const std::function<void(size_t, int)>& work);

}  // namespace qestrel
