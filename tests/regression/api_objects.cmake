# clinfo writes a failed query as "<... error -30>", and carries on.
find_program(LANEWISE_CLINFO clinfo REQUIRED)
add_regression_test(clinfo ${LANEWISE_CLINFO})
set_tests_properties(regression/clinfo PROPERTIES
  PASS_REGULAR_EXPRESSION "Device Name +Lanewise.*Device Extensions"
  FAIL_REGULAR_EXPRESSION "error -?[0-9]+>|size mismatch")
