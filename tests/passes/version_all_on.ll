; RUN: lanewise-opt --run=version-all-on %s | FileCheck %s

; CHECK: [[ALL:%.*]] = call i1 @__lw_surely(i1 %inside)
; CHECK: br i1 [[ALL]], label %body.all,
; CHECK: br i1 %inside, label %body, label %end
; CHECK: phi i32 {{.*}}[ %value.all, %body.all ]
define i32 @kernel(ptr %p, i32 %first, i32 %n) {
entry:
  %lane = call i32 @__lw_lane()
  %i = add i32 %first, %lane
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %body, label %end
body:
  %value = load i32, ptr %p
  br label %end
end:
  %result = phi i32 [ 0, %entry ], [ %value, %body ]
  ret i32 %result
}

declare i32 @__lw_lane()
