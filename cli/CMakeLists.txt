# Static, because every shared library adds to the start-up of `gclab java`.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 REQUIRED COMPONENTS program_options GLOBAL)

add_executable(gclab main.cc arguments.cc check_command.cc compare_command.cc list_command.cc run_command.cc
                     teach_command.cc)
target_compile_definitions(gclab PRIVATE GCLAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(gclab PRIVATE gclab_lab gclab_launcher Boost::program_options nlohmann_json::nlohmann_json)

# jemalloc serves the VM's native memory, but cannot be in libjvm.so: its thread-local data cannot be loaded by dlopen.
# A sanitizer brings its own malloc.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=[a-z,]*(address|thread)")
  find_library(JEMALLOC jemalloc REQUIRED)
  target_link_libraries(gclab PRIVATE ${JEMALLOC})
endif()
install(TARGETS gclab)
