# Launches Julia functions as kernels, directly or in the manner of KernelAbstractions.

include("opencl.jl")
include("spirv.jl")
include("device.jl")

on_device(value) = value
on_device(array::Array) = DeviceArray(array)

const kernels = Dict{Any,Handle}()

"The kernel that runs `f` on such arguments. For one thread at a time."
function kernel_for(f, arguments...)
    get!(kernels, (f, typeof(arguments))) do
        types = Any[typeof(on_device(argument)) for argument in arguments]
        build(spirv_module(f, types), kernel_name(f, types))
    end
end

"Runs `f(arguments...)` in each of `items` work-items, and waits. Arrays must be `shared`."
function launch(f, arguments...; items, group = 0, kernel = kernel_for(f, arguments...))
    GC.@preserve arguments begin
        enqueue(kernel, filter(value -> sizeof(value) > 0, map(on_device, arguments)), items, group)
        finish()
    end
end

"An N-d range cut into tiles. Each tile is one work-group of a 1-D launch."
struct Grid{N}
    size::NTuple{N,Int}
    tiles::NTuple{N,Int}
    tile::NTuple{N,Int}
end

"Shapes a tile of at most `items` work-items, filling the first dimension first."
tile_shape(::Tuple{}, items) = ()
function tile_shape(size::Tuple, items)
    side = min(size[1], items)
    (side, tile_shape(Base.tail(size), items ÷ side)...)
end

"The zero-based coordinates of element `offset`, by 64-bit division."
@inline coordinates(::Tuple{Int}, offset) = (offset,)
@inline function coordinates(size::Tuple, offset)
    rest = Base.sdiv_int(offset, size[1])
    (offset - rest * size[1], coordinates(Base.tail(size), rest)...)
end

function grid_kernel(f::F, grid::Grid{N}, arguments) where {F,N}
    tile = coordinates(grid.tiles, group_id() - 1)
    inner = coordinates(grid.tile, local_id() - 1)
    index = ntuple(d -> tile[d] * grid.tile[d] + inner[d] + 1, Val(N))
    if reduce(&, ntuple(d -> (1 <= index[d]) & (index[d] <= grid.size[d]), Val(N)))
        @inline f(index..., arguments...)
    end
    return
end

"Runs `f(index..., arguments...)` for each index within `size`, in the largest groups on offer."
function launch_grid(f::F, size::Dims, arguments...) where {F}
    values = map(on_device, arguments)
    kernel = kernel_for(grid_kernel, f, Grid(size, size, size), values)
    tile = tile_shape(size, largest_group(kernel))
    grid = Grid(size, cld.(size, tile), tile)
    GC.@preserve arguments launch(grid_kernel, f, grid, values; kernel,
                                  items = prod(grid.tiles) * prod(tile), group = prod(tile))
end
