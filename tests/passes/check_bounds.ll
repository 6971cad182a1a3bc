; RUN: lanewise-opt --run=check-bounds %s | FileCheck %s

; The load through the argument is tested. The store through a loaded pointer can't be.
; CHECK: %at = getelementptr ptr, ptr addrspace(1) %buffer, i64 %i
; CHECK: ptrtoint ptr addrspace(1) %at to i64
; CHECK: atomicrmw xchg
; CHECK: unreachable
; CHECK: %other = load ptr, ptr addrspace(1) %at
; CHECK-NEXT: store i32 1, ptr %other
define void @kernel(ptr addrspace(1) %buffer, i64 %i) {
  %at = getelementptr inbounds ptr, ptr addrspace(1) %buffer, i64 %i
  %other = load ptr, ptr addrspace(1) %at
  store i32 1, ptr %other
  ret void
}
