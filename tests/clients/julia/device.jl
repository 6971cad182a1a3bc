# What a kernel may call. None of it runs on the host. Indices start at 1.

using Core: BFloat16, LLVMPtr

global_id() = ccall("extern device_global_id", llvmcall, Int, ()) + 1
local_id() = ccall("extern device_local_id", llvmcall, Int, ()) + 1
group_id() = ccall("extern device_group_id", llvmcall, Int, ()) + 1
group_size() = ccall("extern device_group_size", llvmcall, Int, ())
group_count() = ccall("extern device_group_count", llvmcall, Int, ())

multiply_add(a::BFloat16, b::BFloat16, c::BFloat16) =
    ccall("extern device_bfloat_multiply_add", llvmcall, BFloat16, (BFloat16, BFloat16, BFloat16),
          a, b, c)

@inline barrier() = Base.llvmcall(("""
    declare void @_Z22__spirv_ControlBarrierjjj(i32, i32, i32) convergent
    define void @barrier() alwaysinline {
      call void @_Z22__spirv_ControlBarrierjjj(i32 2, i32 2, i32 784)
      ret void
    }""", "barrier"), Cvoid, Tuple{})

"An array in address space `Space`: 1 is global memory and 3 is local."
struct DeviceArray{T,N,Space}
    pointer::LLVMPtr{T,Space}
    size::NTuple{N,Int}
    length::Int
end

DeviceArray(array::Array{T}) where {T} =
    DeviceArray(reinterpret(LLVMPtr{T,1}, pointer(array)), size(array), length(array))

"An array in local memory, declared as bytes with a null initialiser."
@inline @generated function local_array(::Type{T}, ::Val{count}) where {T,count}
    code = """
        @local_bytes = internal addrspace(3) global [$(count * sizeof(T)) x i8] zeroinitializer,
                       align $(Base.datatype_alignment(T))
        define ptr addrspace(3) @address() alwaysinline { ret ptr addrspace(3) @local_bytes }"""
    :(DeviceArray(Base.llvmcall(($code, "address"), LLVMPtr{T,3}, Tuple{}), (count,), count))
end

@inline @generated function address(array::DeviceArray{T,N,Space}, index::Int) where {T,N,Space}
    code = """
        %element = getelementptr inbounds $(llvm_type(T)), ptr addrspace($Space) %0, i64 %1
        ret ptr addrspace($Space) %element"""
    :(Base.llvmcall($code, LLVMPtr{T,Space}, Tuple{LLVMPtr{T,Space},Int}, array.pointer, index - 1))
end

@inline @generated function load(pointer::LLVMPtr{T,Space}) where {T,Space}
    code = """
        %value = load $(llvm_type(T)), ptr addrspace($Space) %0
        ret $(llvm_type(T)) %value"""
    :(Base.llvmcall($code, T, Tuple{LLVMPtr{T,Space}}, pointer))
end

@inline @generated function store(pointer::LLVMPtr{T,Space}, value::T) where {T,Space}
    code = """
        store $(llvm_type(T)) %1, ptr addrspace($Space) %0
        ret void"""
    :(Base.llvmcall($code, Cvoid, Tuple{LLVMPtr{T,Space},T}, pointer, value))
end

"An index out of bounds prints a line and ends the work-item, whatever barriers lie ahead."
@inline function check_bounds(array::DeviceArray, index::Int)
    if (index - 1) % UInt >= array.length % UInt
        ccall("extern device_report_bounds", llvmcall, Cvoid, (Int,), index)
        Base.llvmcall("unreachable", Cvoid, Tuple{})
    end
end

@inline linear_index(size::Tuple, indices::Tuple{Int}) = indices[1]
@inline linear_index(size::Tuple, indices::Tuple) =
    indices[1] + size[1] * (linear_index(Base.tail(size), Base.tail(indices)) - 1)

@inline function Base.getindex(array::DeviceArray, indices::Int...)
    index = linear_index(array.size, indices)
    @boundscheck check_bounds(array, index)
    load(address(array, index))
end

@inline function Base.setindex!(array::DeviceArray{T}, value::T, indices::Int...) where {T}
    index = linear_index(array.size, indices)
    @boundscheck check_bounds(array, index)
    store(address(array, index), value)
end

atomic_add(array::DeviceArray{Int32}, index::Int, amount::Int32) =
    ccall("extern device_atomic_add", llvmcall, Int32, (LLVMPtr{Int32,1}, Int32),
          address(array, index), amount)
