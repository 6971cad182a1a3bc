// Diffuses heat on a bfloat16 grid whose rows are shared out among MPI ranks.
//
// Usage: mpirun --bind-to core mpi_stencil. Each rank prints the size of its driver's thread pool,
// and the first prints a checksum of the grid, which is the same for any number of ranks.
#include <CL/cl.h>
#include <mpi.h>

#include <cstdint>
#include <cstdio>
#include <source_location>
#include <utility>

namespace {

using Bfloat16 = uint16_t;

constexpr int columns = 512;
constexpr int rows = 512;
constexpr int steps = 100;

// A rank's part has a halo row above and below, and the grid wraps around.
const char* source = R"(
kernel void heat(global __bf16* grid, int firstRow) {
  int x = get_global_id(0), y = get_global_id(1), columns = get_global_size(0);
  grid[(y + 1) * columns + x] = (x / 24 + (firstRow + y) / 40) % 3 * 100.0f;
}

kernel void diffuse(global __bf16* next, global const __bf16* grid) {
  int x = get_global_id(0), columns = get_global_size(0), row = (get_global_id(1) + 1) * columns;
  float around = (float)grid[row + (x + 1) % columns] + (float)grid[row + (x + columns - 1) % columns] +
                 (float)grid[row + x - columns] + (float)grid[row + x + columns];
  next[row + x] = 0.2f * ((float)grid[row + x] + around);
}
)";

void check(cl_int status, std::source_location where = std::source_location::current()) {
  if (status == CL_SUCCESS)
    return;
  std::fprintf(stderr, "mpi_stencil: OpenCL error %d at line %u\n", status, where.line());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/// Shared virtual memory is plain host memory, so MPI reads and writes the grid in place.
void exchangeHalos(Bfloat16* grid, int ownRows, int rank, int ranks) {
  const int above = (rank + ranks - 1) % ranks;
  const int below = (rank + 1) % ranks;
  auto pass = [&](int fromRow, int to, int intoRow, int from) {
    MPI_Sendrecv(grid + fromRow * columns, columns, MPI_UINT16_T, to, 0, grid + intoRow * columns,
                 columns, MPI_UINT16_T, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  };
  pass(1, above, ownRows + 1, below);
  pass(ownRows, below, 0, above);
}

/// The sum over this rank's cells of their bits, each weighted by its place in the whole grid.
uint64_t simulate(cl_device_id device, int rank, int ranks) {
  const int firstRow = rows * rank / ranks;
  const int ownRows = rows * (rank + 1) / ranks - firstRow;
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
  cl_kernel heat = clCreateKernel(program, "heat", &status);
  cl_kernel diffuse = clCreateKernel(program, "diffuse", &status);
  auto allocate = [&] {
    return static_cast<Bfloat16*>(clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER,
                                             sizeof(Bfloat16) * (ownRows + 2) * columns, 0));
  };
  Bfloat16* grid = allocate();
  Bfloat16* next = allocate();
  check(grid && next ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE);
  auto run = [&](cl_kernel kernel) {
    const size_t range[] = {columns, static_cast<size_t>(ownRows)};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, range, nullptr, 0, nullptr, nullptr));
    check(clFinish(queue));
  };

  check(clSetKernelArgSVMPointer(heat, 0, grid));
  check(clSetKernelArg(heat, 1, sizeof firstRow, &firstRow));
  run(heat);
  for (int step = 0; step < steps; ++step) {
    exchangeHalos(grid, ownRows, rank, ranks);
    check(clSetKernelArgSVMPointer(diffuse, 0, next));
    check(clSetKernelArgSVMPointer(diffuse, 1, grid));
    run(diffuse);
    std::swap(grid, next);
  }
  uint64_t sum = 0;
  for (int cell = 0; cell < ownRows * columns; ++cell)
    sum += uint64_t{grid[columns + cell]} * (firstRow * columns + cell + 1);

  clSVMFree(context, grid);
  clSVMFree(context, next);
  clReleaseKernel(heat);
  clReleaseKernel(diffuse);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return sum;
}

} // namespace

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  cl_uint threads = 0;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, nullptr));
  std::printf("rank %d has %u threads\n", rank, threads);

  const uint64_t own = simulate(device, rank, ranks);
  uint64_t total = 0;
  MPI_Reduce(&own, &total, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0)
    std::printf("checksum %llu\n", static_cast<unsigned long long>(total));
  MPI_Finalize();
}
