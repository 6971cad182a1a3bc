; A kernel in the shape that Julia's have: a nested struct by value that holds a raw pointer and is
; read through byte offsets, local memory with a null initialiser, and a failed bounds check that
; prints and returns before a barrier.
target triple = "spirv64-unknown-unknown"

%array = type { ptr addrspace(1), [1 x i64] }
%model = type { i8, { float, [2 x double] }, %array }

@tile = internal addrspace(3) global [32 x i8] zeroinitializer, align 8
@message = private addrspace(2) constant [26 x i8] c"index %ld is out of range\00"

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @_Z7barrierj(i32) convergent
declare spir_func i32 @printf(ptr addrspace(2), ...)

define spir_kernel void @reverse(ptr byval(%model) %model) {
  %i = call spir_func i64 @_Z12get_local_idj(i32 0)
  %lengthAt = getelementptr i8, ptr %model, i64 40
  %length = load i64, ptr %lengthAt
  %inside = icmp slt i64 %i, %length
  br i1 %inside, label %work, label %throw

throw:
  call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @message, i64 %i)
  ret void

work:
  %dataAt = getelementptr i8, ptr %model, i64 32
  %data = load ptr addrspace(1), ptr %dataAt
  %scaleAt = getelementptr i8, ptr %model, i64 24
  %scale = load double, ptr %scaleAt
  %element = getelementptr double, ptr addrspace(1) %data, i64 %i
  %x = load double, ptr addrspace(1) %element
  %scaled = fmul double %x, %scale
  %mine = getelementptr double, ptr addrspace(3) @tile, i64 %i
  store double %scaled, ptr addrspace(3) %mine
  call spir_func void @_Z7barrierj(i32 1)
  %mirror = sub i64 3, %i
  %theirs = getelementptr double, ptr addrspace(3) @tile, i64 %mirror
  %y = load double, ptr addrspace(3) %theirs
  store double %y, ptr addrspace(1) %element
  ret void
}
