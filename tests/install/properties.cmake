# Both write the build's install_manifest.txt.
set_tests_properties(install.install_test.Tree install.install_test.Package PROPERTIES RESOURCE_LOCK manifest)
set_tests_properties(install.install_test.Library PROPERTIES PROCESSORS 2 COST 200)
