; RUN: not lanewise-opt --run=check-doubles --disable=cl_khr_fp64 %s 2>&1 \
; RUN:   | FileCheck %s --implicit-check-not=only_floats
; RUN: lanewise-opt --run=check-doubles %s | FileCheck %s --check-prefix=ALLOWED

; ALLOWED: fpext float %x to double

; CHECK: lacks cl_khr_fp64, but kernel 'in_argument' has a double in argument 0, field 1[]
define spir_kernel void @in_argument(ptr byval({ i32, [2 x double] }) %record) {
  ret void
}

; CHECK: kernel 'in_callee' has a double in the instruction `%wide = fpext {{.*}}` of 'helper'
define spir_kernel void @in_callee(float %x) {
  call void @helper(float %x)
  ret void
}

define void @helper(float %x) {
  %wide = fpext float %x to double
  ret void
}

define spir_kernel void @only_floats(float %x) {
  ret void
}
