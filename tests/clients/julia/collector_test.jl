# Julia stops its threads for a collection with SIGSEGV, so a driver that replaces that handler ends
# the process. Finalizers release queues, events and memory from whichever thread collects.

using Test

include("shapes.jl")

add_constant(c, a, ::Val{constant}) where {constant} =
    (i = global_id(); c[i] = a[i] + constant; nothing)

"Builds a kernel of its own, and runs it on fresh memory again and again."
function build_and_run(spirv, name, constant)
    kernel = build(spirv, name)
    all(1:50) do _
        a, c = shared(rand(Int32, 4096)), shared(zeros(Int32, 4096))
        launch(add_constant, c, a, Val(constant); kernel, items = length(c))
        c == a .+ constant
    end
end

"Makes garbage and collects it until `done` is set. Returns the number of collections."
function churn(done)
    collections = 0
    while !done[]
        Base.donotdelete([zeros(size) for size in 1:500])
        GC.gc(false)
        collections += 1
        sleep(0.01)
    end
    collections
end

@testset "threads allocate and collect while kernels build and run" begin
    @test Threads.nthreads() >= 4
    jobs = map(Int32.(1:3)) do constant
        types = Any[DeviceArray{Int32,1,1}, DeviceArray{Int32,1,1}, Val{constant}]
        (spirv_module(add_constant, types), kernel_name(add_constant, types), constant)
    end
    done = Threads.Atomic{Bool}(false)
    collectors = [Threads.@spawn churn(done) for _ in 1:2]
    workers = [Threads.@spawn build_and_run(job...) for job in jobs]
    try
        @test all(fetch, workers)
    finally
        done[] = true
    end
    @test sum(fetch, collectors) > 2
    GC.gc()
end
