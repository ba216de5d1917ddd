# gclab as a student has it: with the tutorial's collector, the labs, their solutions, and some typical mistakes.
file(GLOB_RECURSE collectors CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/course/*.cc)
add_executable(gclab_course ${collectors} mistakes.cc $<TARGET_OBJECTS:gclab>)
get_target_property(libraries gclab LINK_LIBRARIES)
target_link_libraries(gclab_course PRIVATE ${libraries})

find_package(Python3 REQUIRED COMPONENTS Interpreter)
foreach(suite Tutorial Labs Grading)
  add_test(NAME course.${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/course_test.py -v ${suite})
  set_tests_properties(course.${suite} PROPERTIES ENVIRONMENT "GCLAB=$<TARGET_FILE:gclab_course>")
endforeach()
