add_python_tests(course ENVIRONMENT GCLAB=$<TARGET_FILE:gclab> JDK=${GCLAB_JDK}
                                    XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
