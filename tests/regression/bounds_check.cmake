set_property(TEST regression/bounds_check APPEND PROPERTY ENVIRONMENT LANEWISE_CHECK=bounds,compiler)
