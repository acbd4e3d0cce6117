#include "eval/calibration.h"

#include "support/hash.h"
#include "support/stored.h"

namespace qestrel {

void to_json(Json& json, const Calibration::Point& point) { json = {point.score, point.label, point.words}; }
void from_json(const Json& json, Calibration::Point& point) { point = {json.at(0), json.at(1), json.at(2)}; }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Calibration, thresholds, points)

namespace {

constexpr Format kFormat = {"qestrel calibration", 1};

struct Stored {
  std::string checksum;
  Calibration calibration;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Stored, checksum, calibration)

std::string checksum_of(const Calibration& calibration) {
  return to_hex(hash_text(Json(calibration).dump()));
}

}  // namespace

Calibration Calibration::read(const fs::path& folder) {
  const auto [checksum, calibration] = read_stored_as<Stored>(folder / kFileName, kFormat);
  if (checksum != checksum_of(calibration) || calibration.points.empty())
    throw InputError("{} is damaged: its checksum does not match", (folder / kFileName).string());
  return calibration;
}

void Calibration::write(const fs::path& folder) const {
  write_stored(folder / kFileName, kFormat, Stored{checksum_of(*this), *this});
}

}  // namespace qestrel
