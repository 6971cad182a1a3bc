; RUN: lanewise-opt --run=unroll-strided-loops,merge-accesses %s | FileCheck %s

; CHECK: load <4 x float>
; CHECK-COUNT-4: fadd float
define float @row_sum(ptr %matrix, i64 %n) {
entry:
  %lane = call i32 @__lw_lane()
  %row = zext i32 %lane to i64
  %first = mul i64 %row, %n
  %start = getelementptr float, ptr %matrix, i64 %first
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %at = getelementptr float, ptr %start, i64 %k
  %value = load float, ptr %at
  %sum.next = fadd float %sum, %value
  %k.next = add nuw i64 %k, 1
  %more = icmp ult i64 %k.next, %n
  br i1 %more, label %loop, label %end
end:
  %result = phi float [ %sum.next, %loop ]
  ret float %result
}

declare i32 @__lw_lane()
