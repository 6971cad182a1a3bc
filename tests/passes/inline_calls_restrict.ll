; RUN: lanewise-opt --run=inline-calls %s | FileCheck %s

; Other work-items write through a restrict pointer during a barrier.
; CHECK: define void @kernel(ptr addrspace(1) %p)
define void @kernel(ptr addrspace(1) noalias %p) {
  call void @__lw_barrier()
  ret void
}

declare void @__lw_barrier()
