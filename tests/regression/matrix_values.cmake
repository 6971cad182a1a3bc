add_regression_test(matrix_values/unoptimised test_matrix_values
                    LANEWISE_TEST_OPTIONS=-cl-opt-disable LANEWISE_TEST_SEEDS=2)
add_regression_test(matrix_values/many_seeds test_matrix_values LANEWISE_TEST_SEEDS=300)
set_tests_properties(regression/matrix_values/many_seeds PROPERTIES LABELS slow)
