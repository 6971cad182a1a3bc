# The OpenCL calls that OpenCL.jl makes for a kernel launch, on the first platform's default device.

const Handle = Ptr{Cvoid}
const CL_DEVICE_TYPE_DEFAULT = 1
const CL_PROGRAM_BUILD_LOG = 0x1183
const CL_KERNEL_WORK_GROUP_SIZE = 0x11b0
const CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL = 0x4202

check(status) = status == 0 || error("OpenCL status $status")

"Makes a `@ccall` that returns a status, and throws if that is an error."
macro check(call)
    esc(:(check(@ccall $call::Cint)))
end

"Makes a `@ccall` whose last argument, left out here, receives a status. Returns the new handle."
macro create(call)
    push!(call.args, :(status::Ref{Cint}))
    esc(:(let status = Ref{Cint}()
        handle = @ccall $call::Handle
        check(status[])
        handle
    end))
end

const loader = get(ENV, "LANEWISE_ICD_LOADER", "libOpenCL.so.1")

const platform = let found = Ref{Handle}()
    @check loader.clGetPlatformIDs(1::Cuint, found::Ref{Handle}, C_NULL::Handle)
    found[]
end

const device = let found = Ref{Handle}()
    @check loader.clGetDeviceIDs(platform::Handle, CL_DEVICE_TYPE_DEFAULT::UInt64, 1::Cuint,
                                 found::Ref{Handle}, C_NULL::Handle)
    found[]
end

const context = @create loader.clCreateContext(C_NULL::Handle, 1::Cuint, device::Ref{Handle},
                                               C_NULL::Handle, C_NULL::Handle)

"A queue or an event, which the collector releases from whichever thread it is on."
mutable struct Owned
    const handle::Handle
end
Base.unsafe_convert(::Type{Handle}, object::Owned) = object.handle

finish(queue = queue()) = @check loader.clFinish(queue::Handle)

"The current task's queue."
function queue()
    get!(task_local_storage(), :queue) do
        handle = @create loader.clCreateCommandQueue(context::Handle, device::Handle, 0::UInt64)
        finalizer(Owned(handle)) do queue
            finish(queue)
            @check loader.clReleaseCommandQueue(queue::Handle)
        end
    end::Owned
end

extension(name) =
    @ccall loader.clGetExtensionFunctionAddressForPlatform(platform::Handle, name::Cstring)::Handle

"A copy of `source` in shared memory, which the collector frees."
function shared(source::Array{T}) where {T}
    allocate = extension("clSharedMemAllocINTEL")
    memory = @create $allocate(context::Handle, device::Handle, C_NULL::Handle,
                               sizeof(source)::Csize_t, 0::Cuint)
    array = copyto!(unsafe_wrap(Array, Ptr{T}(memory), size(source)), source)
    finalizer(array) do _
        free = extension("clMemBlockingFreeINTEL")
        @check $free(context::Handle, memory::Handle)
    end
end

"Enqueues a fill of a shared array, with a pattern as long as its element."
function enqueue_fill(array::Array{T}, value::T) where {T}
    fill = extension("clEnqueueMemFillINTEL")
    @check $fill(queue()::Handle, array::Ptr{T}, value::Ref{T}, sizeof(T)::Csize_t,
                 sizeof(array)::Csize_t, 0::Cuint, C_NULL::Handle, C_NULL::Handle)
end

function build_log(program)
    text = zeros(UInt8, 1 << 16)
    @check loader.clGetProgramBuildInfo(program::Handle, device::Handle,
                                        CL_PROGRAM_BUILD_LOG::Cuint, sizeof(text)::Csize_t,
                                        text::Handle, C_NULL::Handle)
    GC.@preserve text unsafe_string(pointer(text))
end

"Builds a SPIR-V module and returns one of its kernels, or throws the build log."
function build(spirv::Vector{UInt8}, name::String)
    program = @create loader.clCreateProgramWithIL(context::Handle, spirv::Handle,
                                                   sizeof(spirv)::Csize_t)
    try
        # Other threads may collect meanwhile.
        status = @ccall gc_safe=true loader.clBuildProgram(
            program::Handle, 0::Cuint, C_NULL::Handle, C_NULL::Handle, C_NULL::Handle,
            C_NULL::Handle)::Cint
        status == 0 || error(build_log(program))
        @create loader.clCreateKernel(program::Handle, name::Cstring)
    finally
        @check loader.clReleaseProgram(program::Handle)
    end
end

function largest_group(kernel::Handle)
    size = Ref{Csize_t}()
    @check loader.clGetKernelWorkGroupInfo(kernel::Handle, device::Handle,
                                           CL_KERNEL_WORK_GROUP_SIZE::Cuint, 8::Csize_t,
                                           size::Ref{Csize_t}, C_NULL::Handle)
    Int(size[])
end

set_argument(kernel, index, value::T) where {T} =
    @check loader.clSetKernelArg(kernel::Handle, index::Cuint, sizeof(T)::Csize_t, value::Ref{T})

"Enqueues a 1-D range. A `group` of 0 leaves the size to the driver."
function enqueue(kernel::Handle, arguments::Tuple, items::Int, group::Int)
    foreach(((index, value),) -> set_argument(kernel, index - 1, value), enumerate(arguments))
    @check loader.clSetKernelExecInfo(kernel::Handle,
                                      CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL::Cuint,
                                      4::Csize_t, 1::Ref{Cuint})
    event = Ref{Handle}()
    local_size = group == 0 ? C_NULL : Ref{Csize_t}(group)
    @check loader.clEnqueueNDRangeKernel(queue()::Handle, kernel::Handle, 1::Cuint, C_NULL::Handle,
                                         items::Ref{Csize_t}, local_size::Ptr{Csize_t}, 0::Cuint,
                                         C_NULL::Handle, event::Ref{Handle})
    finalizer(event -> @check(loader.clReleaseEvent(event::Handle)), Owned(event[]))
end
