# The tests read the JDK's own classes, and take HotSpot's null-pointer messages for their expected values.
set(data ${CMAKE_CURRENT_BINARY_DIR}/data)
add_custom_command(
  OUTPUT ${data}/java.base/java/lang/Object.class
  COMMAND ${GCLAB_JDK}/bin/jimage extract --dir ${data} --include regex:/java.base/.* ${GCLAB_JDK}/lib/modules
  VERBATIM)
set(data_files ${data}/java.base/java/lang/Object.class)
foreach(debug_tables lines lines,vars)
  set(folder ${data}/${debug_tables})
  add_custom_command(
    OUTPUT ${folder}/messages.txt
    COMMAND ${GCLAB_JDK}/bin/javac -g:${debug_tables} -d ${folder} ${CMAKE_CURRENT_SOURCE_DIR}/NullPointers.java
    COMMAND ${GCLAB_JDK}/bin/java --add-opens java.base/java.lang=ALL-UNNAMED -cp ${folder}
            NullPointers ${folder}/messages.txt
    DEPENDS NullPointers.java
    VERBATIM)
  list(APPEND data_files ${folder}/messages.txt)
endforeach()

add_executable(classfile_test code_test.cc format_test.cc support.cc verifier_test.cc ${data_files})
target_compile_definitions(classfile_test PRIVATE TEST_DATA="${data}")
target_link_libraries(classfile_test PRIVATE gclab_classfile GTest::gtest_main)
gtest_discover_tests(classfile_test DISCOVERY_MODE PRE_TEST)
