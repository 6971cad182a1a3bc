add_regression_test(lanes_sse2 test_lanes LANEWISE_CPU=x86-64)
