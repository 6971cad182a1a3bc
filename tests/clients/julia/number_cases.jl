# The part of kernels_test.jl on BFloat16 and nested structs.

bits(value::BFloat16) = reinterpret(UInt16, value)

# The device's conversions, and the host's in integer arithmetic to compare them with.
widen(value::BFloat16) = Base.fpext(Float32, value)
narrow(value::Float32) = Base.fptrunc(BFloat16, value)
host_widen(value::BFloat16) = reinterpret(Float32, UInt32(bits(value)) << 16)
function host_narrow(value::Float32)
    word = reinterpret(UInt32, value)
    reinterpret(BFloat16, ((word + 0x7fff + (word >> 16) & 1) >> 16) % UInt16)
end

function bfloat_operations(i, narrowed, widened, axpy, native, a, floats, x, y)
    narrowed[i] = narrow(floats[i])
    widened[i] = widen(x[i])
    axpy[i] = narrow(widen(a) * widen(x[i]) + widen(y[i]))
    native[i] = multiply_add(a, x[i], y[i])
end

@testset "BFloat16 is stored, converted and computed with" begin
    count = 1001
    floats = shared(randn(Float32, count))
    x, y, narrowed, axpy, native = (shared(host_narrow.(randn(Float32, count))) for _ in 1:5)
    widened = shared(zeros(Float32, count))
    a = host_narrow(1.7f0)
    launch_grid(bfloat_operations, (count,), narrowed, widened, axpy, native, a, floats, x, y)
    for i in 1:count
        product = host_widen(a) * host_widen(x[i])
        @test narrowed[i] === host_narrow(floats[i])
        @test widened[i] === host_widen(x[i])
        @test axpy[i] === host_narrow(product + host_widen(y[i]))
        @test native[i] === host_narrow(host_widen(host_narrow(product)) + host_widen(y[i]))
    end
end

struct Coefficient
    tag::Int8
    weight::BFloat16
    scale::Float64
end

struct Term
    variable::Int32
    coefficients::NTuple{2,Coefficient}
    offsets::NTuple{3,Float32}
end

struct Constraint
    kind::Int16
    terms::NTuple{2,Term}
    row::Int64
end

"Swaps parts between two constraints at each depth, so that a misplaced field shows."
@inline function blend(a::Constraint, b::Constraint)
    x, y = a.terms[1], b.terms[2]
    p, q = x.coefficients[2], y.coefficients[1]
    mixed = (Coefficient(p.tag + q.tag, q.weight, p.scale * q.scale), p)
    offsets = (x.offsets[3], y.offsets[1], x.offsets[2] - y.offsets[3])
    Constraint(a.kind - b.kind, (b.terms[1], Term(x.variable + y.variable, mixed, offsets)),
               a.row ⊻ b.row)
end

blend_all(i, out, constraints, other) = out[i] = blend(constraints[i], other)

@testset "nested structs work by value and in arrays" begin
    coefficient(_) = Coefficient(rand(Int8), host_narrow(rand(Float32)), rand())
    term(_) = Term(rand(Int32), ntuple(coefficient, 2), ntuple(_ -> rand(Float32), 3))
    constraint(_) = Constraint(rand(Int16), ntuple(term, 2), rand(Int64))
    constraints, out = shared(map(constraint, 1:333)), shared(map(constraint, 1:333))
    other = constraint(0)
    launch_grid(blend_all, size(out), out, constraints, other)
    @test all(i -> out[i] === blend(constraints[i], other), eachindex(out))
end
