find_package(benchmark REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(gc_benchmarks ${sources})
target_link_libraries(gc_benchmarks PRIVATE gclab_gc benchmark::benchmark_main)
