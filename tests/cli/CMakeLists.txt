# scripts/test-scale and scripts/test-slurm run those two.
add_python_tests(cli EXCEPT scale_test.py slurm_test.py
  ENVIRONMENT GCLAB=$<TARGET_FILE:gclab> HOTSPOT=${GCLAB_JDK}/bin/java XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache)
