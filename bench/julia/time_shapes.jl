# Times kernels of Julia's shapes on the first OpenCL platform, and checks each against plain Julia.
#
# Usage: time_shapes.jl SECONDS. For each case, in the order of compare_julia.py, prints the median
# seconds on the driver and in plain Julia on one thread. A wrong result takes infinite time.

include("../../tests/clients/julia/shapes.jl")

function median_seconds(work, duration)
    times = Float64[]
    started = time()
    while length(times) < 5 || time() - started < duration
        push!(times, @elapsed work())
    end
    sort!(times)[cld(end, 2)]
end

function plain_laplacian(out, u)
    for k in 1:size(u, 3)-2, j in 1:size(u, 2)-2
        @simd for i in 1:size(u, 1)-2
            @inline laplacian(i, j, k, out, u)
        end
    end
    out
end

function main(duration)
    a, b, c = (shared(rand(Float32, 2^20)) for _ in 1:3)
    u, v = shared(rand(Float32, 102, 102, 102)), shared(zeros(Float32, 102, 102, 102))
    matrix, column, out = (shared(rand(Float32, 1024, width)) for width in (1024, 1, 1024))
    plain_add() = c .= a .+ b
    cases = [
        (() -> (launch(add_by_global_id, c, a, b; items = length(c)); c), plain_add),
        (() -> (launch_grid(add_unchecked, size(c), c, a, b); c), plain_add),
        (() -> (launch_grid(add_checked, size(c), c, a, b); c), plain_add),
        (() -> (launch_grid(laplacian, size(u) .- 2, v, u); v), () -> plain_laplacian(v, u)),
        (() -> (broadcast_add(out, matrix, column); out), () -> out .= matrix .+ column),
        (() -> device_sum(a), () -> sum(a)),
    ]
    for (driver, plain) in cases
        foreach(array -> fill!(array, 0), (c, v, out))
        seconds = copy(driver()) ≈ plain() ? median_seconds(driver, duration) : Inf
        println(seconds, ' ', median_seconds(plain, duration))
    end
end

main(parse(Float64, ARGS[1]))
