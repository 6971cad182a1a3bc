; RUN: lanewise-opt --run=guide-unrolling %s | FileCheck %s

; Once the loop is unrolled, each index is a constant.
; CHECK: !"llvm.loop.unroll.full"
@order = constant [4 x i64] [i64 2, i64 0, i64 3, i64 1]

define void @kernel() {
entry:
  %array = alloca [4 x i64]
  br label %fill
fill:
  %i = phi i64 [ 0, %entry ], [ %i.next, %fill ]
  %place = getelementptr i64, ptr @order, i64 %i
  %index = load i64, ptr %place
  %slot = getelementptr i64, ptr %array, i64 %index
  store i64 %i, ptr %slot
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 4
  br i1 %more, label %fill, label %end
end:
  ret void
}
