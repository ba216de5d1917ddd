add_executable(requests_test requests_test.cc)
target_link_libraries(requests_test PRIVATE gclab_tool_requests GTest::gtest_main)
gtest_discover_tests(requests_test DISCOVERY_MODE PRE_TEST)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_file(GCLAB_HEAP_LIBRARY org-graalvm-visualvm-lib-jfluid-heap.jar PATHS /usr/share/visualvm/visualvm/modules
          DOC "VisualVM's library for reading heap dumps")

file(GLOB programs CONFIGURE_DEPENDS java/*.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
if(NOT GCLAB_HEAP_LIBRARY)
  list(FILTER programs EXCLUDE REGEX DumpFacts)
endif()
compile_java(tool_tests ${classes} ${programs} CLASS_PATH ${GCLAB_HEAP_LIBRARY})

function(add_tool_test name config script)
  add_test(NAME tools.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} -v ${ARGN})
  set(environment GCLAB=$<TARGET_FILE:gclab> JDK=${GCLAB_JDK} CLASSES=${classes} HEAP_LIBRARY=${GCLAB_HEAP_LIBRARY}
                  CONFIG=${config})
  set_tests_properties(tools.${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77)
endfunction()

foreach(config generational mark-sweep g1)
  add_tool_test(${config} ${config} tools_test.py)
endforeach()
foreach(suite EveryCollector Clients Files Dumps Agents)
  add_tool_test(${suite} "" robustness_test.py ${suite})
endforeach()
add_tool_test(jhat "" jhat_test.py)
