add_library(qestrel_eval STATIC metrics.cpp report.cpp score_file.cpp)
target_link_libraries(qestrel_eval PUBLIC qestrel_support)
