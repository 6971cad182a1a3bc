; RUN: lanewise-opt --run=guide-unrolling %s | FileCheck %s

; The inner loop has a known length only once the outer one is unrolled, so both are marked.
; CHECK: label %inner, label %latch, !llvm.loop [[INNER:![0-9]+]]
; CHECK: label %outer, label %end, !llvm.loop [[OUTER:![0-9]+]]
; CHECK-DAG: [[INNER]] = distinct !{[[INNER]], [[FULL:![0-9]+]]}
; CHECK-DAG: [[OUTER]] = distinct !{[[OUTER]], [[FULL]]}
; CHECK-DAG: [[FULL]] = !{!"llvm.loop.unroll.full"
define void @triangle() {
entry:
  %array = alloca [8 x i32]
  br label %outer
outer:
  %length = phi i64 [ 1, %entry ], [ %longer, %latch ]
  br label %inner
inner:
  %index = phi i64 [ 0, %outer ], [ %next, %inner ]
  %at = getelementptr i32, ptr %array, i64 %index
  store i32 0, ptr %at
  %next = add nuw nsw i64 %index, 1
  %more = icmp ult i64 %next, %length
  br i1 %more, label %inner, label %latch
latch:
  %longer = add nuw nsw i64 %length, 1
  %again = icmp ult i64 %longer, 9
  br i1 %again, label %outer, label %end
end:
  ret void
}
