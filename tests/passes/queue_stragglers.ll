; RUN: lanewise-opt --run=queue-stragglers --refilling-form --width=8 %s | FileCheck %s

; The queue gets the loop's phi and both words of the id, but not what the arguments give.
; CHECK-LABEL: @halves(
; CHECK: call i32 @__lw_ballot(i1 true)
; CHECK: stragglers.leave:
; CHECK-COUNT-3: call void @__lw_append(
; CHECK-NEXT: ret void
define void @halves(
    ptr %arguments, ptr %launch, ptr addrspace(3) %scratch, ptr %state, ptr %in, ptr %out,
    i64 %group0, i64 %group1, i64 %group2, i64 %size0, i64 %size1, i64 %size2,
    i64 %local0, i64 %local1, i64 %local2, i64 %global0, i64 %global1, i64 %global2, i32 %count) {
entry:
  %buffer = load ptr, ptr %arguments, !invariant.load !{}
  %id = call i64 @__lw_global_id(i32 0)
  %start = trunc i64 %id to i32
  br label %loop
loop:
  %n = phi i32 [ %start, %entry ], [ %next, %loop ]
  %next = mul i32 %n, %n
  %again = icmp ugt i32 %next, 100
  br i1 %again, label %loop, label %end
end:
  %last = phi i32 [ %next, %loop ]
  %at = getelementptr i32, ptr %buffer, i64 %id
  store i32 %last, ptr %at
  ret void
}

; In a queue, work-items would no longer read the same element.
; CHECK-LABEL: @in_step(
; CHECK-NOT: __lw_append
define void @in_step(
    ptr %arguments, ptr %launch, ptr addrspace(3) %scratch, ptr %state, ptr %in, ptr %out,
    i64 %group0, i64 %group1, i64 %group2, i64 %size0, i64 %size1, i64 %size2,
    i64 %local0, i64 %local1, i64 %local2, i64 %global0, i64 %global1, i64 %global2, i32 %count) {
entry:
  %id = call i64 @__lw_global_id(i32 0)
  %key = mul i64 %id, %id
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %arguments, i64 %k
  %element = load i64, ptr %at
  %next = add i64 %k, 1
  %again = icmp ult i64 %element, %key
  br i1 %again, label %loop, label %end
end:
  ret void
}

; CHECK-LABEL: @halves.resume(
; CHECK-NEXT: resume:
; CHECK-NEXT: %buffer = load ptr, ptr %arguments
; CHECK-NOT: __lw_global_id
; CHECK: icmp eq i32 %count, 8
; CHECK-COUNT-3: call void @__lw_append(

declare i64 @__lw_global_id(i32)
