add_library(gclab_workloads STATIC java_program.cc process.cc workload.cc synthetic/programs.cc)
target_link_libraries(gclab_workloads PUBLIC gclab_gc PRIVATE Boost::headers)
install(DIRECTORY descriptions java DESTINATION share/gclab/workloads)
