#include "support/parallel.h"

#include <future>
#include <vector>

namespace qestrel {

void parallel_for(size_t count, int threads, const std::function<void(size_t, int)>& work) {
  const auto share = [&](int thread) {
    for (size_t item = count * thread / threads; item < count * (thread + 1) / threads; ++item)
      work(item, thread);
  };
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads; ++thread)
    others.push_back(std::async(std::launch::async, share, thread));
  share(0);
  for (auto& other : others) other.get();
}

}  // namespace qestrel
