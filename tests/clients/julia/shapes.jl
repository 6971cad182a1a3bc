# Kernels in the shapes that OpenCL.jl, KernelAbstractions and GPUArrays generate. The tests check
# them and bench/julia times them.

include("launch.jl")

function add_by_global_id(c, a, b)
    i = global_id()
    if i <= c.length
        @inbounds c[i] = a[i] + b[i]
    end
    return
end

add_unchecked(i, c, a, b) = @inbounds c[i] = a[i] + b[i]
add_checked(i, c, a, b) = c[i] = a[i] + b[i]

"Works on host arrays too. The indices count the interior points."
function laplacian(i, j, k, out, u)
    i, j, k = i + 1, j + 1, k + 1
    @inbounds out[i, j, k] = u[i - 1, j, k] + u[i + 1, j, k] + u[i, j - 1, k] + u[i, j + 1, k] +
                             u[i, j, k - 1] + u[i, j, k + 1] - 6.0f0 * u[i, j, k]
end

"A broadcast's operand. Whether it repeats along a dimension is known only at run time."
struct Operand{A}
    array::A
    varies::NTuple{2,Bool}
    fixed::NTuple{2,Int}
end
Operand(array::Matrix) = Operand(DeviceArray(array), size(array) .> 1, (1, 1))

@inline function element(operand, i, j)
    (; array, varies, fixed) = operand
    @inbounds array[ifelse(varies[1], i, fixed[1]), ifelse(varies[2], j, fixed[2])]
end

add_operands(i, j, out, a, b) = @inbounds out[i, j] = element(a, i, j) + element(b, i, j)

"`out .= a .+ b`"
broadcast_add(out, a, b) =
    GC.@preserve a b launch_grid(add_operands, size(out), out, Operand(a), Operand(b))

function sum_groups(sums::DeviceArray{T}, values, capacity) where {T}
    item, items = local_id(), group_size()
    total = zero(T)
    i = (group_id() - 1) * items + item
    while i <= values.length
        total += @inbounds values[i]
        i += items * group_count()
    end
    tree = local_array(T, capacity)
    @inbounds tree[item] = total
    distance = 1
    while distance < items
        barrier()
        left = 2 * distance * (item - 1) + 1
        @inbounds if left <= items
            tree[left] += left + distance <= items ? tree[left + distance] : zero(T)
        end
        distance *= 2
    end
    if item == 1
        @inbounds sums[group_id()] = tree[1]
    end
    return
end

"Sums with one element for each work-item, then sums the groups' results in the same way."
function device_sum(values::Vector{T}) where {T}
    length(values) == 1 && return values[1]
    capacity = 4096
    kernel = kernel_for(sum_groups, values, values, Val(capacity))
    group = min(length(values), largest_group(kernel), capacity)
    sums = shared(zeros(T, cld(length(values), group)))
    launch(sum_groups, sums, values, Val(capacity); kernel, items = length(sums) * group, group)
    device_sum(sums)
end
