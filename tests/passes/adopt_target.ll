; RUN: lanewise-opt --run=adopt-target %s | FileCheck %s --implicit-check-not=spir_

; CHECK: target datalayout = "e-m:e-
; CHECK: target triple = "x86_64-unknown-linux-gnu"
target triple = "spir64-unknown-unknown"

; Address spaces stay.
; CHECK: define void @kernel(ptr addrspace(1) %p)
; CHECK-NEXT: call void @helper()
define spir_kernel void @kernel(ptr addrspace(1) %p) #0 {
  call spir_func void @helper()
  ret void
}

declare spir_func void @helper()

; CHECK: attributes #0 = { nounwind }
attributes #0 = { nounwind "target-cpu"="generic" "target-features"="+sse2" }
