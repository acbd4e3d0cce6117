#include "eval/calibration.h"

#include "support/hash.h"
#include "support/stored.h"

namespace qestrel {

void to_json(Json& json, const Calibration::Point& point) { json = {point.score, point.label, point.words}; }
void from_json(const Json& json, Calibration::Point& point) { point = {json.at(0), json.at(1), json.at(2)}; }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Calibration, thresholds, points, least_ratio, most_ratio)

namespace {

constexpr Format kFormat = {"qestrel calibration", 1};

std::string checksum_of(const Json& calibration) { return to_hex(hash_text(calibration.dump())); }

}  // namespace

Calibration Calibration::read(const fs::path& folder) try {
  const Json stored = read_stored(folder / kFileName, kFormat);
  auto calibration = stored.at("calibration").get<Calibration>();
  if (stored.at("checksum") != checksum_of(stored["calibration"]) || calibration.points.empty())
    throw InputError("{} is damaged: its checksum does not match", (folder / kFileName).string());
  return calibration;
} catch (const Json::exception& error) {
  throw InputError("{} is damaged: {}", (folder / kFileName).string(), error.what());
}

void Calibration::write(const fs::path& folder) const {
  write_stored(folder / kFileName, kFormat, {{"checksum", checksum_of(*this)}, {"calibration", *this}});
}

}  // namespace qestrel
