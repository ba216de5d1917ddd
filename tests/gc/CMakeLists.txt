file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(gc_tests ${sources})
target_link_libraries(gc_tests PRIVATE gclab_gc GTest::gmock GTest::gtest_main)
gtest_discover_tests(gc_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
