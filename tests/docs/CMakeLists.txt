add_test(NAME docs.Reference COMMAND ${PROJECT_SOURCE_DIR}/scripts/reference.py --check --gclab $<TARGET_FILE:gclab>)
add_python_tests(docs ENVIRONMENT BUILD=${PROJECT_BINARY_DIR} JDK=${GCLAB_JDK})
