set(unoptimised LANEWISE_TEST_OPTIONS=-cl-opt-disable)
add_regression_test(spirv_bfloat16/unoptimised test_spirv_bfloat16 ${unoptimised})
add_regression_test(spirv_bfloat16/x86-64 test_spirv_bfloat16 LANEWISE_CPU=x86-64)
add_regression_test(spirv_bfloat16/x86-64/unoptimised test_spirv_bfloat16
                    LANEWISE_CPU=x86-64 ${unoptimised})
