; RUN: lanewise-opt --run=guide-unrolling %s | FileCheck %s

; CHECK: br i1 %more, label %fill, label %steps, !llvm.loop [[FILL:![0-9]+]]
; CHECK: br i1 %again, label %steps, label %end, !llvm.loop [[STEPS:![0-9]+]]
; CHECK: [[FILL]] = distinct !{[[FILL]], [[FULL:![0-9]+]]}
; CHECK: [[FULL]] = !{!"llvm.loop.unroll.full"
; CHECK: [[STEPS]] = distinct !{[[STEPS]], [[NEVER:![0-9]+]]}
; CHECK: [[NEVER]] = !{!"llvm.loop.unroll.disable"
define void @kernel() {
entry:
  %array = alloca [8 x i64]
  br label %fill
fill:
  %i = phi i64 [ 0, %entry ], [ %i.next, %fill ]
  %slot = getelementptr i64, ptr %array, i64 %i
  store i64 %i, ptr %slot
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 8
  br i1 %more, label %fill, label %steps
steps:
  %s = phi i32 [ 8, %fill ], [ %s.next, %steps ]
  call void @__lw_barrier()
  %s.next = lshr i32 %s, 1
  %again = icmp ne i32 %s.next, 0
  br i1 %again, label %steps, label %end
end:
  ret void
}

declare void @__lw_barrier()
