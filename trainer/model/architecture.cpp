#include "trainer/model/architecture.h"

#include <algorithm>
#include <array>

#include "support/error.h"

namespace qestrel {

// It has no weights of its own. infer/scorer.cpp joins its members' estimates.
constinit const Architecture kEnsemble = {"ensemble"};

std::span<const Architecture* const> architectures() {
  static constexpr std::array kAll = {
#define ARCHITECTURE(constant) &(constant),
#include "trainer/model/architectures.inc"
#undef ARCHITECTURE
  };
  return kAll;
}

const Architecture& architecture_named(std::string_view name) {
  const auto all = architectures();
  const auto found = std::ranges::find(all, name, &Architecture::name);
  if (found == all.end()) throw InputError("this is a {} model, which this Qestrel does not know", name);
  return **found;
}

}  // namespace qestrel
