add_regression_test(bfloat16_type/x86-64/unoptimised test_bfloat16_type
                    LANEWISE_CPU=x86-64 LANEWISE_TEST_OPTIONS=-cl-opt-disable)
