# Without MPI the example is not built, and its test fails.
find_package(MPI COMPONENTS C)
if(NOT MPI_FOUND)
  return()
endif()

add_executable(mpi_stencil mpi_stencil.cpp)
target_link_libraries(mpi_stencil PRIVATE lanewise_common MPI::MPI_C ${LANEWISE_ICD_LOADER})
target_compile_definitions(mpi_stencil PRIVATE OMPI_SKIP_MPICXX)
set_target_properties(mpi_stencil PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
