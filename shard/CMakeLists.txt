add_library(qestrel_shard STATIC
  formats/catalogue.cpp formats/mo.cpp formats/plain.cpp formats/po.cpp formats/segments.cpp formats/sgm.cpp
  formats/xml.cpp formats/xml_corpus.cpp
  clean.cpp clean_split.cpp corpus.cpp corpus_filter.cpp drift.cpp encoder.cpp hdf5_file.cpp languages.cpp
  make_shards.cpp manifest.cpp normalise.cpp pair.cpp qe_files.cpp reader.cpp shard_inputs.cpp spool.cpp
  detokenise.cpp tokeniser_file.cpp unigram.cpp word_piece.cpp
  tally.cpp vocabulary.cpp word_sample.cpp writer.cpp)
target_link_libraries(qestrel_shard
  PUBLIC qestrel_support Boost::headers
  PRIVATE HighFive::HighFive ICU::uc PkgConfig::expat PkgConfig::sentencepiece)
