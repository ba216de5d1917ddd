add_executable(workloads_test input_files_test.cc workloads_test.cc)
target_link_libraries(workloads_test PRIVATE gclab_workloads GTest::gmock_main ${MINIZIP} ZLIB::ZLIB)
gtest_discover_tests(workloads_test DISCOVERY_MODE PRE_TEST)
