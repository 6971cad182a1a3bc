; RUN: lanewise-opt --run=lower-printf %s | FileCheck %s

declare i32 @printf(ptr addrspace(2), ...)

; CHECK-LABEL: define void @kernel
; CHECK-NOT:     alloca
; CHECK-COUNT-2: call i32 @pack_printf(ptr addrspace(4) %{{.*}}, ptr addrspace(2) %format, <2 x float> %pair)
define void @kernel(ptr addrspace(2) %format, <2 x float> %pair) {
  call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format, <2 x float> %pair)
  call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) %format, <2 x float> %pair)
  ret void
}

; CHECK:      cold noinline
; CHECK-NEXT: define internal i32 @pack_printf
; CHECK-NEXT: alloca [3 x i64]
; CHECK:      call i32 @__lw_printf({{.*}}, i64 3)
