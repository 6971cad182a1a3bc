add_regression_test(random_kernels_sse2 test_random_kernels
                    LANEWISE_CPU=x86-64 LANEWISE_TEST_SEEDS=100-111)
