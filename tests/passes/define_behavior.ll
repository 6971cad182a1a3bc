; RUN: lanewise-opt --run=define-behavior %s | FileCheck %s

; CHECK-LABEL: define void @kernel
; CHECK: [[DIVISOR:%.*]] = call i32 @llvm.umax.i32(i32 %d, i32 1)
; CHECK: sdiv i32 7, [[DIVISOR]]
; CHECK: store <8 x i32> zeroinitializer, ptr addrspace(1) %p, align 8
; CHECK-NEXT: ret void
define void @kernel(ptr addrspace(1) %p, i32 %d, i1 %c) {
  call void @llvm.assume(i1 %c)
  %q = sdiv i32 7, %d
  store <8 x i32> zeroinitializer, ptr addrspace(1) %p, align 32
  call void @llvm.trap()
  unreachable
}
