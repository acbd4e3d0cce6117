add_library(qestrel_shard STATIC
  clean.cpp corpus.cpp damage.cpp encoder.cpp gettext_catalogue.cpp hdf5_file.cpp make_shards.cpp manifest.cpp
  normalise.cpp pair.cpp reader.cpp spool.cpp synthesize.cpp tally.cpp vocabulary.cpp writer.cpp)
target_link_libraries(qestrel_shard
  PUBLIC qestrel_support
  PRIVATE HighFive::HighFive PkgConfig::sentencepiece PkgConfig::utf8proc)
