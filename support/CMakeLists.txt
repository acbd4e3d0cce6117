add_library(qestrel_support STATIC
  byte_stream.cpp files.cpp hash.cpp lines.cpp parallel.cpp progress.cpp shell.cpp staged.cpp stored.cpp
  text.cpp)
target_link_libraries(qestrel_support
  PUBLIC qestrel_options fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::headers Threads::Threads LibArchive::LibArchive ZLIB::ZLIB PkgConfig::utf8proc PkgConfig::xxhash)
