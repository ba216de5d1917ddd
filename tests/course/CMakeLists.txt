# gclab as a student has it: with the tutorial's collector, the labs, their solutions, and some typical mistakes.
file(GLOB_RECURSE collectors CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/course/*.cc)
add_executable(gclab_course ${collectors} mistakes.cc $<TARGET_OBJECTS:gclab>)
get_target_property(libraries gclab LINK_LIBRARIES)
target_link_libraries(gclab_course PRIVATE ${libraries})

add_python_tests(course ENVIRONMENT GCLAB=$<TARGET_FILE:gclab_course>)
