# A program of its own, because it registers collectors that are broken on purpose.
add_executable(check_tests checker_test.cc)
target_link_libraries(check_tests PRIVATE gclab_gc GTest::gmock GTest::gtest_main)
gtest_discover_tests(check_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
