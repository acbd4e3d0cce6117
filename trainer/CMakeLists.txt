add_subdirectory(kernels)

file(GLOB models CONFIGURE_DEPENDS model/*.cpp)
add_library(qestrel_trainer STATIC ${models}
  checks/gru_checks.cpp checks/kernel_checks.cpp checks/replay_check.cpp checks/trial.cpp
  data/batch.cpp data/damage.cpp data/joined_pairs.cpp data/piece_tags.cpp data/plan.cpp data/qe_set.cpp
  data/qe_text.cpp data/segment.cpp data/training_sets.cpp
  hub/cache.cpp hub/download.cpp hub/pretrained_encoder.cpp
  infer/beam_search.cpp infer/estimates.cpp infer/int8.cpp infer/line_work.cpp infer/marked_text.cpp infer/scorer.cpp
  infer/translation.cpp infer/verdict_files.cpp infer/verdicts.cpp
  loop/buckets.cpp loop/checkpoints.cpp loop/journal.cpp loop/optimiser.cpp loop/replayer.cpp loop/tensorboard.cpp
  loop/train.cpp loop/updater.cpp
  stored/config.cpp stored/run_folder.cpp stored/stored_model.cpp
  calibrate.cpp doctor.cpp ensemble.cpp finetune.cpp pretrain.cpp score.cpp starting_point.cpp synthesize.cpp translate.cpp)
target_link_libraries(qestrel_trainer PUBLIC qestrel_cluster qestrel_eval qestrel_shard PRIVATE qestrel_kernels Boost::headers CURL::libcurl)
