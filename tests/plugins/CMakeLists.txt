add_python_tests(plugins ENVIRONMENT BUILD=${PROJECT_BINARY_DIR} CXX=${CMAKE_CXX_COMPILER}
                                     XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
