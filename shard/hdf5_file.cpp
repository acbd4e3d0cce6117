#include "shard/hdf5_file.h"

#include <algorithm>
#include <array>
#include <highfive/highfive.hpp>
#include <utility>

#include "support/error.h"

namespace qestrel {
namespace {

constexpr std::array kSides = {std::pair{"source", &Pair::source}, std::pair{"target", &Pair::target}};

// Shards never change, and HDF5's locks fail on NFS, Lustre and read-only mounts.
struct NoLocking {
  static void apply(hid_t properties) { H5Pset_file_locking(properties, false, true); }
};

// Without time stamps the same pairs give the same bytes.
struct NoTimes {
  static void apply(hid_t properties) { H5Pset_obj_track_times(properties, false); }
};

HighFive::File open_file(const fs::path& path, HighFive::File::AccessMode mode) {
  HighFive::FileCreateProps creation;
  if (mode != HighFive::File::ReadOnly) creation.add(NoTimes{});
  HighFive::FileAccessProps access;
  access.add(NoLocking{});
  return {path.string(), mode, creation, access};
}

template <class Stored, class T>
void write_dataset(HighFive::File& file, const std::string& name, const std::vector<T>& values) {
  HighFive::DataSetCreateProps properties;
  properties.add(NoTimes{});
  file.createDataSet<Stored>(name, HighFive::DataSpace({values.size()}), properties)
      .write_raw(values.data(), HighFive::create_datatype<T>());
}

template <class T>
std::vector<T> read_range(const HighFive::File& file, const std::string& name, size_t first, size_t count) {
  std::vector<T> values(count);
  file.getDataSet(name).select({first}, {count}).read_raw(values.data(), HighFive::create_datatype<T>());
  return values;
}

}  // namespace

void write_hdf5(const fs::path& path, const PackedPairs& pairs, int64_t vocabulary_size, int format_version) {
  const HighFive::SilenceHDF5 quiet;
  HighFive::File file = open_file(path, HighFive::File::Truncate);
  file.createAttribute("format_version", format_version);
  const auto write_pieces =
      vocabulary_size <= 1 << 16 ? write_dataset<uint16_t, int32_t> : write_dataset<int32_t, int32_t>;
  for (const auto& [name, side] : {std::pair{"source", &pairs.source}, std::pair{"target", &pairs.target}}) {
    write_pieces(file, fmt::format("{}_pieces", name), side->pieces);
    write_dataset<int64_t>(file, fmt::format("{}_offsets", name), side->offsets);
  }
  file.flush();
}

std::vector<Pair> read_hdf5(const fs::path& path, size_t first, size_t count) try {
  const HighFive::SilenceHDF5 quiet;
  const HighFive::File file = open_file(path, HighFive::File::ReadOnly);
  std::vector<Pair> pairs(count);
  for (const auto& [name, side] : kSides) {
    const auto offsets = read_range<uint64_t>(file, fmt::format("{}_offsets", name), first, count + 1);
    const auto unsound = [](uint64_t start, uint64_t end) {
      return end <= start || end - start > kMaxPieces;
    };
    if (std::ranges::adjacent_find(offsets, unsound) != offsets.end()) {
      throw InputError("{} is damaged: a sentence is empty or too long", path.string());
    }
    const auto pieces =
        read_range<int32_t>(file, fmt::format("{}_pieces", name), offsets[0], offsets[count] - offsets[0]);
    for (size_t i = 0; i < count; ++i) {
      (pairs[i].*side)
          .assign(pieces.data() + (offsets[i] - offsets[0]), pieces.data() + (offsets[i + 1] - offsets[0]));
    }
  }
  return pairs;
} catch (const HighFive::Exception& error) {
  throw InputError("{} is damaged: {}", path.string(), error.what());
}

std::string hdf5_version() { return fmt::format("{}.{}.{}", H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE); }

}  // namespace qestrel
