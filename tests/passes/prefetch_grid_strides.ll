; RUN: lanewise-opt --run=version-all-on,prefetch-grid-strides %s | FileCheck %s

; The loop gets a copy for as long as all lanes go on, and only that one prefetches.
; CHECK: loop:
; CHECK-NOT: prefetch
; CHECK: loop.all:
; CHECK: call void @llvm.prefetch
; CHECK: store float
; CHECK: call i1 @__lw_surely(i1 %more.all)
define void @kernel(ptr addrspace(1) %p, i64 %step, i64 %n) {
entry:
  %lane = call i32 @__lw_lane()
  %first = zext i32 %lane to i64
  br label %loop
loop:
  %i = phi i64 [ %first, %entry ], [ %next, %loop ]
  %at = getelementptr float, ptr addrspace(1) %p, i64 %i
  store float 0.0, ptr addrspace(1) %at
  %next = add i64 %i, %step
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

declare i32 @__lw_lane()
