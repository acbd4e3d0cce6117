add_subdirectory(kernels)

add_library(qestrel_trainer STATIC
  data/batch.cpp data/plan.cpp data/qe_set.cpp
  model/config.cpp model/estimator.cpp model/layers.cpp model/model.cpp model/parameters.cpp model/predictor.cpp
  model/pretraining.cpp model/safetensors.cpp model/transformer.cpp
  loop/buckets.cpp loop/checkpoints.cpp loop/journal.cpp loop/optimiser.cpp loop/run_folder.cpp
  loop/tensorboard.cpp loop/train.cpp loop/updater.cpp
  infer/scoring.cpp
  checks/kernel_checks.cpp checks/trial.cpp
  doctor.cpp finetune.cpp pretrain.cpp score.cpp)
target_link_libraries(qestrel_trainer PUBLIC qestrel_cluster qestrel_eval qestrel_shard PRIVATE qestrel_kernels Boost::headers)
