add_library(qestrel_support STATIC
  archive.cpp byte_stream.cpp columns.cpp encoding.cpp file_names.cpp files.cpp gzip.cpp hash.cpp lines.cpp output_file.cpp
  parallel.cpp progress.cpp read_options.cpp rows.cpp shell.cpp staged.cpp stored.cpp table.cpp tags.cpp text.cpp)
target_link_libraries(qestrel_support
  PUBLIC qestrel_options fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Boost::headers Threads::Threads LibArchive::LibArchive PkgConfig::zlib_ng ICU::uc PkgConfig::xxhash)
