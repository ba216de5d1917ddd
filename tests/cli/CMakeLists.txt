find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(add_suites file)
  foreach(suite ${ARGN})
    add_test(NAME cli.${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} -v ${suite})
    set_tests_properties(cli.${suite} PROPERTIES ENVIRONMENT
      "GCLAB=$<TARGET_FILE:gclab>;HOTSPOT=${GCLAB_JDK}/bin/java;XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
  endforeach()
endfunction()

add_suites(cli_test.py Arguments Run Compare JavaWorkloads CompareJava)
add_suites(experiment_test.py Resume JobArray Report)
