; out[i] = in[i] > limit ? in[i] * limit + 1 : (bfloat)((double)in[i] / 3), as Julia would hand it to
; LLVM's SPIR-V back end.
target triple = "spirv64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)

define spir_kernel void @scale(ptr addrspace(1) %in, ptr addrspace(1) %out, bfloat %limit) {
  %i = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr inbounds bfloat, ptr addrspace(1) %in, i64 %i
  %x = load bfloat, ptr addrspace(1) %from
  %large = fcmp ogt bfloat %x, %limit
  br i1 %large, label %grow, label %shrink

grow:
  %product = fmul bfloat %x, %limit
  %grown = fadd bfloat %product, 0xR3F80
  br label %store

shrink:
  %wide = fpext bfloat %x to double
  %third = fdiv double %wide, 3.0
  %shrunk = fptrunc double %third to bfloat
  br label %store

store:
  %result = phi bfloat [ %grown, %grow ], [ %shrunk, %shrink ]
  %to = getelementptr inbounds bfloat, ptr addrspace(1) %out, i64 %i
  store bfloat %result, ptr addrspace(1) %to
  ret void
}
