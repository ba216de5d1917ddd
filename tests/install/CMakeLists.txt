foreach(suite Tree Package Library)
  add_test(NAME install.${suite} COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/install_test.py -v ${suite})
  set_tests_properties(install.${suite} PROPERTIES ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR}")
endforeach()
# Both write the build's install_manifest.txt.
set_tests_properties(install.Tree install.Package PROPERTIES RESOURCE_LOCK manifest)
set_tests_properties(install.Library PROPERTIES PROCESSORS 2 COST 200)
