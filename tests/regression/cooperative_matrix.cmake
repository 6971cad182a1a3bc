# Of all the shapes, only a sample is quick enough to run each time.
set(sample GTEST_FILTER=-*EveryShape*:Bounds.*)
set_property(TEST regression/cooperative_matrix APPEND PROPERTY ENVIRONMENT ${sample})
add_regression_test(cooperative_matrix/x86-64 test_cooperative_matrix LANEWISE_CPU=x86-64
                    GTEST_FILTER=Multiply.EveryType*:Memory.CopiesKeep*)
add_regression_test(cooperative_matrix/unoptimised test_cooperative_matrix
                    LANEWISE_TEST_OPTIONS=-cl-opt-disable ${sample})
add_regression_test(cooperative_matrix/bounds test_cooperative_matrix LANEWISE_CHECK=bounds
                    GTEST_FILTER=Bounds.*)
add_regression_test(cooperative_matrix/every_shape test_cooperative_matrix GTEST_FILTER=*EveryShape*)
set_tests_properties(regression/cooperative_matrix/every_shape PROPERTIES LABELS slow TIMEOUT 1800)
