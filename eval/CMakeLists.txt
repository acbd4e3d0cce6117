add_library(qestrel_eval STATIC
  html/chart.cpp html/curves.cpp html/markup.cpp html/misses.cpp html/page.cpp
  bootstrap.cpp calibration.cpp edit_table.cpp ensemble_weights.cpp evaluation.cpp hter.cpp intervals.cpp label_file.cpp
  least_squares.cpp measures.cpp metrics.cpp post_edit.cpp results_table.cpp score_file.cpp tag_metrics.cpp ter.cpp triage.cpp
  williams.cpp)
target_link_libraries(qestrel_eval PUBLIC qestrel_support PRIVATE Boost::headers ICU::uc)
