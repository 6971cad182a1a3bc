# Turns a Julia function into a SPIR-V kernel, with code_llvm and LLVM's SPIR-V back end.

using InteractiveUtils: code_llvm

const llc = get(ENV, "LANEWISE_LLC", "llc-22")

"The LLVM type that Julia gives to values of `T`."
function llvm_type(T::Type)
    T <: Core.LLVMPtr && return "ptr addrspace($(T.parameters[2]))"
    T <: Integer && return "i$(8sizeof(T))"
    isprimitivetype(T) &&
        return Dict(Float64 => "double", Float32 => "float", Core.BFloat16 => "bfloat")[T]
    fields = map(llvm_type, collect(fieldtypes(T)))
    allequal(fields) ? "[$(length(fields)) x $(fields[1])]" : "{ $(join(fields, ", ")) }"
end

"Names of real kernels spell out their argument types, at length."
kernel_name(f, types) = replace("$(f)_$(join(types, '_'))", r"\W" => '_')

"A kernel that passes its arguments on to `body`. Structs arrive by value."
function entry_point(name, body, types)
    passed = [isprimitivetype(T) ? llvm_type(T) : "ptr" for T in types]
    received = [isprimitivetype(T) ? llvm_type(T) : "ptr byval({ $(llvm_type(T)) })" for T in types]
    list(types) = join(("$type %argument$index" for (index, type) in enumerate(types)), ", ")
    """
    define spir_kernel void @$name($(list(received))) {
      call void $body($(list(passed)))
      ret void
    }"""
end

function llvm_module(f, types::Vector)
    host = sprint(io -> code_llvm(io, f, Tuple{types...}; dump_module = true, debuginfo = :none))
    body = match(r"^define void (@\"?julia_[^(]+)\(.*?^}"ms, host)
    support = read(joinpath(@__DIR__, "device.ll"), String)
    helpers = [helper.match for helper in eachmatch(r"^define internal \S+ (@\w+).*?^}"ms, support)
               if occursin(helper[1] * "(", body.match)]
    declarations = eachmatch(r"^(declare .*@(llvm\.|_Z).*|@local_bytes.*)$"m, host)
    entry = entry_point(kernel_name(f, types), body[1], filter(T -> sizeof(T) > 0, types))
    text = join([replace(support, r"^define .*?^}"ms => ""); [line.match for line in declarations];
                 helpers; replace(body.match, "define" => "define internal"); entry], '\n')
    # SPIR-V can't trap, so an exception is a return. The numbered attributes describe the host.
    replace(text, "  unreachable" => "  ret void", r" #\d+" => "")
end

function spirv_module(f, types::Vector)
    # The back end asks for the last of these when a helper function calls printf.
    extensions = "+SPV_KHR_bfloat16,+SPV_INTEL_bfloat16_arithmetic," *
                 "+SPV_EXT_relaxed_printf_string_address_space"
    read(pipeline(`$llc -filetype=obj --spirv-ext=$extensions -o -`;
                  stdin = IOBuffer(llvm_module(f, types)), stderr))
end
