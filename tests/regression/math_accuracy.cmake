# The oldest CPUs have neither fused multiply-add nor rounding instructions.
add_regression_test(math_accuracy_baseline test_math_accuracy LANEWISE_CPU=x86-64)
