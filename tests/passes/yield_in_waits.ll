; RUN: lanewise-opt --run=yield-in-waits %s \
; RUN:   | FileCheck %s --implicit-check-not="call void @__lw_yield"

; The others get to run after every 64th look at the flag.
; CHECK-LABEL: @waits(
; CHECK: [[NEXT:%.*]] = add i32 %trips, 1
; CHECK: and i32 [[NEXT]], 63
; CHECK: call void @__lw_yield()
; CHECK: %trips = phi i32 [ [[NEXT]], %{{.*}} ], [ 0, %entry ]
; CHECK-NEXT: load atomic
define void @waits(ptr addrspace(1) %flag) {
entry:
  br label %loop
loop:
  %set = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %clear = icmp eq i32 %set, 0
  br i1 %clear, label %loop, label %end
end:
  ret void
}

; They run at the barrier anyway.
; CHECK-LABEL: @meets_barrier(
define void @meets_barrier(ptr addrspace(1) %flag) {
entry:
  br label %loop
loop:
  call void @__lw_barrier()
  %set = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %clear = icmp eq i32 %set, 0
  br i1 %clear, label %loop, label %end
end:
  ret void
}

; A swap that expects what it last saw succeeds without anyone's help.
; CHECK-LABEL: @retries(
define void @retries(ptr addrspace(1) %word) {
entry:
  br label %loop
loop:
  %expected = phi i32 [ 0, %entry ], [ %seen, %loop ]
  %wanted = mul i32 %expected, 3
  %result = cmpxchg ptr addrspace(1) %word, i32 %expected, i32 %wanted monotonic monotonic
  %seen = extractvalue { i32, i1 } %result, 0
  %done = extractvalue { i32, i1 } %result, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}

declare void @__lw_barrier()
