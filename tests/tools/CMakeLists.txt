add_executable(requests_test requests_test.cc)
target_link_libraries(requests_test PRIVATE gclab_tool_requests GTest::gtest_main)
gtest_discover_tests(requests_test DISCOVERY_MODE PRE_TEST)

find_file(GCLAB_HEAP_LIBRARY org-graalvm-visualvm-lib-jfluid-heap.jar PATHS /usr/share/visualvm/visualvm/modules
          DOC "VisualVM's library for reading heap dumps")

file(GLOB programs CONFIGURE_DEPENDS java/*.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
if(NOT GCLAB_HEAP_LIBRARY)
  list(FILTER programs EXCLUDE REGEX DumpFacts)
endif()
compile_java(tool_tests ${classes} ${programs} CLASS_PATH ${GCLAB_HEAP_LIBRARY})

set(environment GCLAB=$<TARGET_FILE:gclab> JDK=${GCLAB_JDK} CLASSES=${classes} HEAP_LIBRARY=${GCLAB_HEAP_LIBRARY})
foreach(config generational mark-sweep g1)
  add_python_tests(tools.${config} FILES tools_test.py ENVIRONMENT ${environment} CONFIG=${config})
endforeach()
add_python_tests(tools EXCEPT tools_test.py ENVIRONMENT ${environment})
