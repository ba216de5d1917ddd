add_executable(replay_test replay_test.cc)
target_link_libraries(replay_test PRIVATE gclab_lab GTest::gmock_main)
gtest_discover_tests(replay_test DISCOVERY_MODE PRE_TEST)

# Debian's Python, which is the one that has its Selenium.
foreach(suite scenario_test.Files scenario_test.Collectors scenario_test.HeapMaps browser_test.Lessons browser_test.Viewer)
  add_test(NAME teach.${suite} COMMAND /usr/bin/python3 -B -m unittest -v ${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(teach.${suite} PROPERTIES ENVIRONMENT
    "GCLAB=$<TARGET_FILE:gclab>;XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
