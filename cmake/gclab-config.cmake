# What find_package(gclab) reads. It gives the target gclab::gc.
if(CMAKE_VERSION VERSION_LESS 3.24)
  set(gclab_FOUND FALSE)
  set(gclab_NOT_FOUND_MESSAGE "gclab needs CMake 3.24 or later, to link every collector")
  return()
endif()
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/gclab-targets.cmake)

# Tells the program where this tree is, which has the presets and all that a plug-in is compiled with.
cmake_path(SET gclab_PREFIX NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../..)
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/gclab_prefix.cc @ONLY CONTENT [=[
extern "C" const char* gclab_linked_prefix();
[[gnu::weak]] const char* gclab_linked_prefix() { return R"gclab(@gclab_PREFIX@)gclab"; }
]=])
set_property(TARGET gclab::gc PROPERTY INTERFACE_SOURCES ${CMAKE_BINARY_DIR}/gclab_prefix.cc)
