# The oldest CPUs have no instructions for half or for rounding.
add_regression_test(builtin_numbers_baseline test_builtin_numbers LANEWISE_CPU=x86-64)
