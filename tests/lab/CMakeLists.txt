add_executable(lab_test lab_test.cc measurement_test.cc logs_test.cc reading_logs_test.cc goal_test.cc)
target_link_libraries(lab_test PRIVATE gclab_lab GTest::gmock_main ZLIB::ZLIB)
gtest_discover_tests(lab_test DISCOVERY_MODE PRE_TEST)

add_executable(conclusions_test differences_test.cc findings_test.cc)
target_link_libraries(conclusions_test PRIVATE gclab_lab GTest::gmock_main)
gtest_discover_tests(conclusions_test DISCOVERY_MODE PRE_TEST)
