# Debian's Python, which is the one that has its jsonschema.
function(add_suites file)
  foreach(suite ${ARGN})
    add_test(NAME cli.${suite} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} -v ${suite})
    set_tests_properties(cli.${suite} PROPERTIES ENVIRONMENT
      "GCLAB=$<TARGET_FILE:gclab>;HOTSPOT=${GCLAB_JDK}/bin/java;XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
  endforeach()
endfunction()

add_suites(cli_test.py Arguments Run Compare JavaWorkloads CompareJava)
add_suites(experiment_test.py Resume JobArray Report)
add_suites(files_test.py Spelling Locales Schemas Completion)
add_suites(limits_test.py Input Memory Disk)
