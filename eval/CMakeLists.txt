add_library(qestrel_eval STATIC ensemble_weights.cpp metrics.cpp report.cpp score_file.cpp)
target_link_libraries(qestrel_eval PUBLIC qestrel_support)
