find_package(GTest CONFIG REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# Tests build in half the time unoptimised, and spend theirs in the product.
add_compile_options(-O0 -U_FORTIFY_SOURCE)

add_executable(qestrel_tests
  fixtures/corpora.cpp fixtures/files.cpp fixtures/pipeline.cpp fixtures/recipe.cpp
  cluster/faults_test.cpp cluster/gpu_test.cpp cluster/ranks_test.cpp cluster/slurm_test.cpp
  eval/calibration_test.cpp eval/comparison_test.cpp eval/eval_test.cpp eval/hter_test.cpp
  launch/docs_test.cpp launch/install_test.cpp launch/recipe_test.cpp launch/shipped_recipes_test.cpp
  launch/submit_test.cpp launch/usage_test.cpp
  shard/archives_test.cpp shard/drift_test.cpp shard/formats_test.cpp shard/mixing_test.cpp shard/normalise_test.cpp
  shard/qe_files_test.cpp shard/shard_test.cpp shard/tables_test.cpp
  support/lines_test.cpp support/staged_test.cpp
  trainer/checkpoints_test.cpp trainer/encoder_test.cpp trainer/ensemble_test.cpp trainer/hub_test.cpp
  trainer/inference_test.cpp trainer/plan_test.cpp trainer/resume_test.cpp trainer/review_test.cpp
  trainer/score_test.cpp trainer/soak_test.cpp trainer/stored_test.cpp trainer/synthesize_test.cpp
  trainer/systems_test.cpp trainer/training_test.cpp trainer/words_test.cpp)
target_link_libraries(qestrel_tests PRIVATE qestrel_trainer qestrel_kernels GTest::gmock GTest::gtest_main rapidcheck)
target_compile_definitions(qestrel_tests
  PRIVATE QESTREL_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" QESTREL_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(qestrel_tests qestrel)
gtest_discover_tests(qestrel_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
  PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 600)

# These need no files and no other program, and run on each device and precision that the machine has.
add_executable(qestrel_device_tests fixtures/devices.cpp
  trainer/decoding_test.cpp trainer/fixed_test.cpp trainer/int16_test.cpp trainer/kernels_test.cpp trainer/model_test.cpp)
target_link_libraries(qestrel_device_tests PRIVATE qestrel_trainer qestrel_kernels GTest::gmock GTest::gtest_main rapidcheck)
add_test(NAME Devices.Native COMMAND qestrel_device_tests)
set_tests_properties(Devices.Native PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)

# The same on the code that older processors take.
add_test(NAME Devices.Avx2 COMMAND qestrel_device_tests --gtest_filter=*cpu_fp32:FixedMatrix.*)
set_tests_properties(Devices.Avx2 PROPERTIES ENVIRONMENT "ATEN_CPU_CAPABILITY=avx2;ONEDNN_MAX_CPU_ISA=AVX2")
add_test(NAME Devices.Baseline COMMAND qestrel_device_tests --gtest_filter=*Kernel*cpu_fp32)
set_tests_properties(Devices.Baseline PROPERTIES ENVIRONMENT ATEN_CPU_CAPABILITY=default)

# Only a build with QESTREL_FUZZ can link this. ./run fuzz makes one.
add_executable(qestrel_fuzz EXCLUDE_FROM_ALL fuzz/loaders.cpp fuzz/main.cpp fuzz/parsers.cpp ../launch/ini.cpp ../launch/options.cpp)
target_link_libraries(qestrel_fuzz PRIVATE qestrel_trainer qestrel_kernels Boost::program_options)
