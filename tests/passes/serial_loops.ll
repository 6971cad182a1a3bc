; RUN: lanewise-opt --run=optimize-serial-loops %s | FileCheck %s

; CHECK-LABEL: @adds_integers
; CHECK: add <8 x i32>
define i32 @adds_integers(ptr %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %at = getelementptr inbounds i32, ptr %in, i64 %i
  %term = load i32, ptr %at
  %more = add i32 %sum, %term
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret i32 %more
}

; CHECK-LABEL: @adds_reals
; CHECK-NOT: x float>
; CHECK: ret float
define float @adds_reals(ptr %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %at = getelementptr inbounds float, ptr %in, i64 %i
  %term = load float, ptr %at
  %more = fadd float %sum, %term
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  ret float %more
}
