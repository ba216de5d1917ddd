# A second gclab and VM, with a collector that crashes. Its faults are on purpose, so no sanitizer checks them.
add_library(faulty_collector OBJECT faulty_collector.cc)
target_compile_options(faulty_collector PRIVATE -fno-sanitize=address,undefined)
add_executable(gclab_faulty $<TARGET_OBJECTS:gclab> $<TARGET_OBJECTS:faulty_collector>)
get_target_property(libraries gclab LINK_LIBRARIES)
target_link_libraries(gclab_faulty PRIVATE ${libraries})
set_target_properties(gclab_faulty PROPERTIES RUNTIME_OUTPUT_DIRECTORY bin)
add_jvm_variant(jvm_faulty $<TARGET_OBJECTS:faulty_collector>)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/share ${CMAKE_CURRENT_BINARY_DIR}/share SYMBOLIC)

add_executable(java_launcher java_launcher.cc)
target_link_libraries(java_launcher PRIVATE gclab_launcher)

file(GLOB programs CONFIGURE_DEPENDS *.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
compile_java(robustness_programs ${classes} ${programs} ${PROJECT_SOURCE_DIR}/tests/vm/java/RandomBytecode.java)

add_python_tests(robustness
  ENVIRONMENT GCLAB=$<TARGET_FILE:gclab> FAULTY_GCLAB=$<TARGET_FILE:gclab_faulty> JDK=${GCLAB_JDK} CLASSES=${classes})
