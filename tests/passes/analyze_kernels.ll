; RUN: lanewise-opt --run=describe-kernels,analyze-kernels --show-kernels %s | FileCheck %s

@tile = internal addrspace(3) global [64 x float] poison

; What a callee does counts for the kernel.
; CHECK-LABEL: kernel cooperates:
; CHECK-NEXT: local-bytes=256 private-bytes=40 sub-group-size=8
; CHECK-NEXT: groups=1 sub-groups=1 barriers=1 loops=1
define spir_kernel void @cooperates() !intel_reqd_sub_group_size !{i32 8} {
  call void @helper()
  ret void
}

define void @helper() {
entry:
  %array = alloca [10 x i32]
  br label %loop
loop:
  call void @__lw_barrier()
  %lane = call i32 @__lw_sub_group_lane()
  %seen = load i32, ptr addrspace(3) @tile
  %again = icmp eq i32 %seen, %lane
  br i1 %again, label %loop, label %end
end:
  ret void
}

; A global id doesn't tell work-groups apart, and a scalar variable takes no private memory.
; CHECK-LABEL: kernel alone:
; CHECK-NEXT: local-bytes=0 private-bytes=0 sub-group-size=16
; CHECK-NEXT: groups=0 sub-groups=0 barriers=0 loops=0
define spir_kernel void @alone() {
  %variable = alloca i64
  %id = call i64 @__lw_global_id(i32 0)
  store i64 %id, ptr %variable
  ret void
}

declare void @__lw_barrier()
declare i32 @__lw_sub_group_lane()
declare i64 @__lw_global_id(i32)
