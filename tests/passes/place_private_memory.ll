; RUN: lanewise-opt --run=place-private-memory %s | FileCheck %s

; CHECK-LABEL: @without_barrier
; CHECK: %small = alloca
; CHECK-NEXT: getelementptr i8, ptr %state, i64 0
define void @without_barrier(
    ptr %arguments, ptr %launch, ptr addrspace(3) %scratch, ptr %state, ptr %in, ptr %out,
    i64 %group0, i64 %group1, i64 %group2, i64 %size0, i64 %size1, i64 %size2,
    i64 %local0, i64 %local1, i64 %local2, i64 %global0, i64 %global1, i64 %global2, i32 %count) {
  %small = alloca [16 x i32]
  %large = alloca [1000000 x i32]
  ret void
}

; CHECK-LABEL: @with_barrier
; CHECK-NOT: alloca
define void @with_barrier(
    ptr %arguments, ptr %launch, ptr addrspace(3) %scratch, ptr %state, ptr %in, ptr %out,
    i64 %group0, i64 %group1, i64 %group2, i64 %size0, i64 %size1, i64 %size2,
    i64 %local0, i64 %local1, i64 %local2, i64 %global0, i64 %global1, i64 %global2, i32 %count) {
  %small = alloca [16 x i32]
  call void @__lw_barrier()
  ret void
}

declare void @__lw_barrier()
