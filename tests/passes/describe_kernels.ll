; RUN: split-file %s %t
; RUN: lanewise-opt --run=describe-kernels --show-kernels %t/sound.ll \
; RUN:   | FileCheck %s --implicit-check-not="kernel helper"
; RUN: not lanewise-opt --run=describe-kernels %t/pointer.ll 2>&1 \
; RUN:   | FileCheck %s --check-prefix=POINTER
; RUN: not lanewise-opt --run=describe-kernels %t/size.ll 2>&1 | FileCheck %s --check-prefix=SIZE

;--- sound.ll
; Each argument is aligned as its type is, and to eight bytes if it is an address.
; CHECK: kernel mixed: argument-bytes=44 printf=0 attributes=reqd_work_group_size(8,4,1)
; CHECK-NEXT: argument flag: offset=0 size=1
; CHECK-NEXT: argument buffer: offset=8 size=8
; CHECK-NEXT: argument vector: offset=16 size=16
; CHECK-NEXT: argument record: offset=32 size=12
define spir_kernel void @mixed(i8 %flag, ptr addrspace(1) %buffer, <3 x float> %vector,
                               ptr byval([3 x i32]) %record)
    !kernel_arg_name !{!"flag", !"buffer", !"vector", !"record"}
    !reqd_work_group_size !{i32 8, i32 4, i32 1} {
  ret void
}

; CHECK: kernel prints: argument-bytes=0 printf=1
define spir_kernel void @prints() {
  call void @helper(ptr addrspace(2) null)
  ret void
}

define void @helper(ptr addrspace(2) %format) {
  call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format)
  ret void
}

declare i32 @printf(ptr addrspace(2), ...)

;--- pointer.ll
; POINTER: argument 0 of kernel 'private' has a type that the device can't pass
define spir_kernel void @private(ptr %p) {
  ret void
}

;--- size.ll
; SIZE: kernel 'odd' requires a sub-group size of 7
define spir_kernel void @odd() !intel_reqd_sub_group_size !{i32 7} {
  ret void
}
