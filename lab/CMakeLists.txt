add_library(gclab_lab STATIC compare.cc experiment.cc figures.cc files.cc minimum_heap.cc report.cc results.cc
                             run_files.cc runner.cc summary.cc table.cc)
target_link_libraries(gclab_lab PUBLIC gclab_workloads PRIVATE Boost::headers nlohmann_json::nlohmann_json)
install(FILES ${PROJECT_SOURCE_DIR}/scripts/plot.py DESTINATION share/gclab/scripts)
