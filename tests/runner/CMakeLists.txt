add_python_tests(runner)
