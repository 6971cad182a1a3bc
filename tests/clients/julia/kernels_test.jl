# Runs kernels of each shape that Julia generates, and compares them with the host.

using Random: seed!
using Test

include("shapes.jl")

function multiply_then_add(i, out, a, b, c)
    out[i] = a[i] * b[i] + c[i]
end

function histogram(i, counts, bins)
    atomic_add(counts, bins[i], Int32(1))
end

function reverse_checked(out, values)
    item = local_id()
    tile = local_array(Int32, Val(64))
    tile[item] = values[item]
    barrier()
    out[item] = tile[values.length + 1 - item]
    return
end

"What `action` writes on the process's standard output."
function printed_by(action)
    mktemp() do path, file
        redirect_stdout(action, file)
        read(path, String)
    end
end

seed!(1)

@testset "Julia's shapes" begin
    @testset "$add adds $count elements" for add in (add_unchecked, add_checked),
                                             count in (1, 1000, 100_003)
        a, b = shared(rand(Float32, count)), shared(rand(Float32, count))
        c = shared(zeros(Float32, count + 1))
        launch_grid(add, (count,), c, a, b)
        @test c == [a + b; 0]
    end

    @testset "the driver chooses the groups" begin
        a, b, c = (shared(rand(Float32, 5001)) for _ in 1:3)
        launch(add_by_global_id, c, a, b; items = 5120)
        @test c == a + b
    end

    @testset "a stencil on $size" for size in ((3, 3, 3), (7, 40, 33), (70, 21, 9))
        u, out = shared(rand(Float32, size)), shared(zeros(Float32, size))
        launch_grid(laplacian, size .- 2, out, u)
        expected = zeros(Float32, size)
        for index in CartesianIndices(size .- 2)
            laplacian(Tuple(index)..., expected, u)
        end
        @test out == expected
    end

    @testset "a broadcast of $other over $size" for size in ((3, 700), (100, 77), (5000, 3)),
                                                    other in (size, (size[1], 1), (1, size[2]))
        a, b = shared(rand(Float32, size)), shared(rand(Float32, other))
        out = shared(zeros(Float32, size))
        broadcast_add(out, a, b)
        @test out == a .+ b
    end

    @testset "a sum of $count elements" for count in (2, 37, 4096, 100_003)
        values = shared(Float32.(rand(0:9, count)))
        @test device_sum(values) == sum(values)
    end

    @testset "a product is rounded before it is added" begin
        a, b, c, out = (shared(rand(Float32, 1000)) for _ in 1:4)
        launch_grid(multiply_then_add, size(out), out, a, b, c)
        @test out == a .* b .+ c
        @test out != fma.(a, b, c)
    end

    @testset "atomics of work-group scope hold across the device" begin
        bins, counts = shared(rand(1:3, 1_000_000)), shared(zeros(Int32, 3))
        launch_grid(histogram, size(bins), counts, bins)
        @test counts == [count(==(bin), bins) for bin in 1:3]
    end

    @testset "an index out of bounds prints, and the other items finish" begin
        a, c = shared(rand(Float32, 998)), shared(zeros(Float32, 1000))
        output = printed_by(() -> launch_grid(add_checked, size(c), c, a, a))
        @test sort(readlines(IOBuffer(output))) ==
              ["index 1000 is out of bounds", "index 999 is out of bounds"]
        @test c == [a + a; 0; 0]
    end

    @testset "an item that fails a check skips the barrier" begin
        values, out = shared(rand(Int32, 63)), shared(zeros(Int32, 64))
        output = printed_by(() -> launch(reverse_checked, out, values; items = 64, group = 64))
        @test output == "index 64 is out of bounds\n"
        @test out == [reverse(values); 0]
    end

    @testset "a fill takes a pattern of 24 bytes" begin
        array = shared(fill((0, 0, 0), 1001))
        enqueue_fill(array, (1, 2, 3))
        finish()
        @test all(==((1, 2, 3)), array)
    end
end

include("number_cases.jl")
