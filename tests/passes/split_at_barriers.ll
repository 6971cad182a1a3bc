; RUN: lanewise-opt --run=split-at-barriers %s | FileCheck %s

; The loaded vector is saved for each chunk, the counter once, and the address not at all.
; CHECK-LABEL: define internal i32 @chunk.region(
; CHECK-DAG: store <4 x i32> %own, ptr %3
; CHECK-DAG: store i32 0, ptr %5
; CHECK: ret i32 1

; The vector is unchanged, so going round the loop doesn't save it again.
; CHECK-LABEL: define internal i32 @chunk.region.1(
; CHECK-NOT: store <4 x i32> %{{.*}}, ptr %3
; CHECK-DAG: load <4 x i32>, ptr %3
; CHECK-DAG: load i32, ptr %4
; CHECK-DAG: getelementptr i32, ptr addrspace(3) %2, i64 %12
; CHECK-DAG: ret i32 1
; CHECK-DAG: ret i32 2147483647
define void @chunk(
    ptr %arguments, ptr %launch, ptr addrspace(3) %scratch, ptr %state, ptr %in, ptr %out,
    i64 %group0, i64 %group1, i64 %group2, i64 %size0, i64 %size1, i64 %size2,
    i64 %local0, i64 %local1, i64 %local2, i64 %global0, i64 %global1, i64 %global2, i32 %count) {
entry:
  %at = getelementptr i32, ptr addrspace(3) %scratch, i64 %local0
  %own = load <4 x i32>, ptr addrspace(3) %at
  br label %loop
loop:
  %step = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @__lw_barrier()
  store <4 x i32> %own, ptr addrspace(3) %at
  %next = add i32 %step, 1
  %more = icmp ult i32 %next, 5
  br i1 %more, label %loop, label %end
end:
  ret void
}

declare void @__lw_barrier()
