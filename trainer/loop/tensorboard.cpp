// The file is a series of checksummed records, each an Event of TensorBoard's event.proto.

#include "trainer/loop/tensorboard.h"

#include <bit>
#include <boost/crc.hpp>
#include <chrono>

#include "support/protobuf.h"

namespace qestrel {
namespace {

using protobuf::field;
using protobuf::little_endian;

std::string with_checksum(const std::string& bytes) {
  boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> crc32c;
  crc32c.process_bytes(bytes.data(), bytes.size());
  return bytes + little_endian(std::rotr(uint32_t(crc32c.checksum()), 15) + 0xA282EAD8U);
}

enum EventField : uint8_t { kWallTime = 1, kStep, kFileVersion, kSummary = 5, kSessionLog = 7 };

}  // namespace

// TensorBoard reads the files in the order of their names.
EventFile::EventFile(const fs::path& folder, int64_t start_number, int64_t first_step)
    : file_(File::create(folder / fmt::format("events.out.tfevents.{:06}", start_number))) {
  write_event(0, field(kFileVersion, std::string("brain.Event:2")));
  write_event(first_step, field(kSessionLog, field(/*status*/ 1, /*START*/ 1)));
}

void EventFile::write(int64_t step, const Json& figures) {
  std::string summary;
  for (const auto& [name, value] : figures.items()) {
    if (value.is_number())
      summary += field(/*value*/ 1, field(/*tag*/ 1, name) + field(/*simple_value*/ 2, value.get<float>()));
  }
  write_event(step, field(kSummary, summary));
}

void EventFile::write_event(int64_t step, const std::string& content) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  const std::string event = field(kWallTime, now.count()) + field(kStep, step) + content;
  file_.write(with_checksum(little_endian(uint64_t(event.size()))) + with_checksum(event));
  file_.flush();
}

}  // namespace qestrel
