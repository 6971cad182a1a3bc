add_dependencies(test_random_kernels write-spirv lanewise-opt)
add_regression_test(random_kernels_sse2 test_random_kernels
                    LANEWISE_CPU=x86-64 LANEWISE_TEST_SEEDS=1000-1025)
add_regression_test(random_kernels_native test_random_kernels LANEWISE_TEST_SEEDS=2000-2064)
