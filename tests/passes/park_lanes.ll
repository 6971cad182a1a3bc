; RUN: lanewise-opt --run=park-lanes %s | FileCheck %s

; The owner frees the lock before the others yield, and they then go back to where they were.
; CHECK-LABEL: @lock(
; CHECK-NOT: @__lw_yield
; CHECK: again:
; CHECK-NEXT: br label %[[PARKED:.*]]
; CHECK: store atomic i32 0, ptr %lock
; CHECK-NEXT: br label %[[FREED:.*]]
; CHECK: wait.tail:
; CHECK-NEXT: [[WHERE:%.*]] = phi i32 [ {{[0-9]+}}, %[[FREED]] ], [ [[#RESUME:]], %[[PARKED]] ]
; CHECK-NEXT: [[YIELDS:%.*]] = icmp eq i32 [[WHERE]], [[#RESUME]]
; CHECK-NEXT: br i1 [[YIELDS]], label %wait.yield, label %wait.end
; CHECK: wait.yield:
; CHECK-NEXT: call void @__lw_yield()
; CHECK-NEXT: br label %wait.top
define void @lock(ptr %lock) {
entry:
  br label %loop
loop:
  %held = atomicrmw xchg ptr %lock, i32 1 acquire
  %free = icmp eq i32 %held, 0
  br i1 %free, label %owner, label %again
again:
  call void @__lw_yield()
  br label %loop
owner:
  store atomic i32 0, ptr %lock release, align 4
  ret void
}

; A loop in which the lanes must meet keeps them together.
; CHECK-LABEL: @meets(
; CHECK-NOT: wait.
; CHECK: again:
; CHECK-NEXT: call void @__lw_yield()
; CHECK-NOT: wait.
define void @meets(ptr %flag) {
entry:
  br label %loop
loop:
  call void @__lw_sub_group_barrier()
  %set = load atomic i32, ptr %flag acquire, align 4
  %clear = icmp eq i32 %set, 0
  br i1 %clear, label %again, label %end
again:
  call void @__lw_yield()
  br label %loop
end:
  ret void
}

declare void @__lw_yield()
declare void @__lw_sub_group_barrier()
