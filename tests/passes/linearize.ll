; RUN: lanewise-opt --run=linearize %s | FileCheck %s

; Both sides run, each skipped if it has no lane, and a select replaces the phi.
; CHECK-LABEL: @diamond
; CHECK: br i1 %{{.*}}, label %left, label %end
; CHECK: call void @__lw_mask(i1 [[LEFT:%.*]])
; CHECK: select i1 [[LEFT]], i32 %a,
; CHECK: br i1 %{{.*}}, label %right, label %left.test
; CHECK: call void @__lw_mask(
define i32 @diamond(ptr %p) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %left, label %right
left:
  %a = load i32, ptr %p
  br label %end
right:
  store i32 0, ptr %p
  br label %end
end:
  %result = phi i32 [ %a, %left ], [ 2, %right ]
  ret i32 %result
}

; A little arithmetic costs less than the test that would skip it.
; CHECK-LABEL: @cheap
; CHECK-NOT: br i1
; CHECK: ret i32
define i32 @cheap() {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %then, label %end
then:
  %triple = mul i32 %lane, 3
  br label %end
end:
  %result = phi i32 [ %triple, %then ], [ 2, %entry ]
  ret i32 %result
}

; A uniform branch stays one, even under a mask.
; CHECK-LABEL: @uniform_inside
; CHECK: br i1 %flag,
define void @uniform_inside(ptr %p, i1 %flag) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %inner, label %end
inner:
  br i1 %flag, label %write, label %end
write:
  store i32 1, ptr %p
  br label %end
end:
  ret void
}

; The loop runs while any lane does. Its counter stays uniform, and leaves through a select.
; CHECK-LABEL: @divergent_loop
; CHECK: %next = add i32 %{{.*}}, 1
; CHECK: select i1 %{{.*}}, i32 %next,
; CHECK: [[ANY:%.*]] = call i1 @__lw_any(
; CHECK: br i1 [[ANY]], label %loop, label %end
define i32 @divergent_loop() {
entry:
  %lane = call i32 @__lw_lane()
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %k, 1
  %more = icmp ult i32 %next, %lane
  br i1 %more, label %loop, label %end
end:
  %result = phi i32 [ %next, %loop ]
  ret i32 %result
}

declare i32 @__lw_lane()
