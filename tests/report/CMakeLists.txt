# scripts/test-scale runs that one.
add_python_tests(report EXCEPT opening_test.py ENVIRONMENT GCLAB=$<TARGET_FILE:gclab>)
