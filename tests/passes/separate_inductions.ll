; RUN: lanewise-opt --run=separate-inductions %s | FileCheck %s

; CHECK: %offset = phi i64 [ 0, %entry ], [ [[NEXT:%.*]], %loop ]
; CHECK: [[P:%.*]] = getelementptr i8, ptr %start, i64 %offset
; CHECK: store float 0.000000e+00, ptr [[P]]
; CHECK: [[NEXT]] = add i64 %offset, %step
define void @kernel(ptr %base, i32 %first, i64 %step, i1 %more) {
entry:
  %lane = call i32 @__lw_lane()
  %index = add i32 %first, %lane
  %wide = sext i32 %index to i64
  %start = getelementptr float, ptr %base, i64 %wide
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  store float 0.0, ptr %p
  %next = getelementptr i8, ptr %p, i64 %step
  br i1 %more, label %loop, label %end
end:
  ret void
}

declare i32 @__lw_lane()
