; The functions that device.jl calls. They stay out of line, as Julia's helper functions do.
target triple = "spirv64v1.4-unknown-unknown"

@__spirv_BuiltInGlobalInvocationId = external addrspace(7) global <3 x i64>
@__spirv_BuiltInLocalInvocationId = external addrspace(7) global <3 x i64>
@__spirv_BuiltInWorkgroupId = external addrspace(7) global <3 x i64>
@__spirv_BuiltInWorkgroupSize = external addrspace(7) global <3 x i64>
@__spirv_BuiltInNumWorkgroups = external addrspace(7) global <3 x i64>
@bounds_message = private addrspace(2) constant [28 x i8] c"index %ld is out of bounds\0A\00"

declare spir_func i32 @printf(ptr addrspace(2), ...)
declare spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1), i32)

define internal i64 @device_global_id() {
  %all = load <3 x i64>, ptr addrspace(7) @__spirv_BuiltInGlobalInvocationId
  %first = extractelement <3 x i64> %all, i32 0
  ret i64 %first
}

define internal i64 @device_local_id() {
  %all = load <3 x i64>, ptr addrspace(7) @__spirv_BuiltInLocalInvocationId
  %first = extractelement <3 x i64> %all, i32 0
  ret i64 %first
}

define internal i64 @device_group_id() {
  %all = load <3 x i64>, ptr addrspace(7) @__spirv_BuiltInWorkgroupId
  %first = extractelement <3 x i64> %all, i32 0
  ret i64 %first
}

define internal i64 @device_group_size() {
  %all = load <3 x i64>, ptr addrspace(7) @__spirv_BuiltInWorkgroupSize
  %first = extractelement <3 x i64> %all, i32 0
  ret i64 %first
}

define internal i64 @device_group_count() {
  %all = load <3 x i64>, ptr addrspace(7) @__spirv_BuiltInNumWorkgroups
  %first = extractelement <3 x i64> %all, i32 0
  ret i64 %first
}

define internal void @device_report_bounds(i64 %index) {
  call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @bounds_message, i64 %index)
  ret void
}

; The back end gives this Workgroup scope.
define internal i32 @device_atomic_add(ptr addrspace(1) %target, i32 %amount) {
  %old = call spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1) %target, i32 %amount)
  ret i32 %old
}

; Julia's own optimiser would widen this to float on most CPUs.
define internal bfloat @device_bfloat_multiply_add(bfloat %a, bfloat %b, bfloat %c) {
  %product = fmul bfloat %a, %b
  %sum = fadd bfloat %product, %c
  ret bfloat %sum
}
