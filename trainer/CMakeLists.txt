add_subdirectory(kernels)

add_library(qestrel_trainer STATIC
  calibrate.cpp synthesize.cpp data/damage.cpp data/piece_tags.cpp infer/marked_text.cpp infer/verdicts.cpp model/tagger.cpp
  data/batch.cpp data/joined_pairs.cpp data/plan.cpp data/qe_set.cpp data/qe_text.cpp data/segment.cpp
  hub/cache.cpp hub/download.cpp hub/pretrained_encoder.cpp
  model/bert.cpp model/bidirectional.cpp model/config.cpp model/decoder_cache.cpp model/estimator.cpp
  model/kinds.cpp model/layers.cpp model/model.cpp model/parameters.cpp model/predictor.cpp
  model/pretraining.cpp model/rnn.cpp model/rnn_layers.cpp model/safetensors.cpp model/transformer.cpp
  model/translator.cpp
  loop/buckets.cpp loop/checkpoints.cpp loop/journal.cpp loop/optimiser.cpp loop/replayer.cpp
  loop/run_folder.cpp loop/tensorboard.cpp loop/train.cpp loop/updater.cpp
  infer/beam_search.cpp infer/int8.cpp infer/results.cpp infer/scorer.cpp infer/scoring.cpp infer/translation.cpp
  checks/gru_checks.cpp checks/kernel_checks.cpp checks/replay_check.cpp checks/trial.cpp
  doctor.cpp ensemble.cpp finetune.cpp pretrain.cpp score.cpp starting_point.cpp translate.cpp)
target_link_libraries(qestrel_trainer PUBLIC qestrel_cluster qestrel_eval qestrel_shard PRIVATE qestrel_kernels Boost::headers CURL::libcurl)
