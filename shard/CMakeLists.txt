file(GLOB formats CONFIGURE_DEPENDS formats/*.cpp)
add_library(qestrel_shard STATIC ${formats}
  clean.cpp clean_split.cpp corpus.cpp corpus_filter.cpp detokenise.cpp drift.cpp hdf5_file.cpp languages.cpp
  make_shards.cpp manifest.cpp normalise.cpp pair.cpp qe_files.cpp reader.cpp shard_inputs.cpp sources.cpp spool.cpp
  tally.cpp tokeniser.cpp tokeniser_file.cpp unigram.cpp vocabulary.cpp word_piece.cpp word_sample.cpp writer.cpp)
target_link_libraries(qestrel_shard
  PUBLIC qestrel_support Boost::headers
  PRIVATE HighFive::HighFive ICU::uc PkgConfig::expat PkgConfig::sentencepiece)
