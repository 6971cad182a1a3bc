; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8 --check-prefixes=CHECK,AVX2
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16

; The vector starts at the last lane's address.
; CHECK-LABEL: @unmasked(
; CHECK: [[FROM:%.*]] = getelementptr i8, ptr %at, i64 -[[#mul(W-1,4)]]
; CHECK: [[OLD:%.*]] = load <[[#W]] x i32>, ptr [[FROM]]
; CHECK: shufflevector <[[#W]] x i32> [[OLD]],
; CHECK-SAME: <i32 [[#W-1]], i32 [[#W-2]], {{.*}}, i32 1, i32 0>
; CHECK: [[NEW:%.*]] = shufflevector {{.*}} <i32 [[#W-1]], i32 [[#W-2]], {{.*}}, i32 1, i32 0>
; CHECK: [[TO:%.*]] = getelementptr i8, ptr %at, i64 -[[#mul(W-1,4)]]
; CHECK: store <[[#W]] x i32> [[NEW]], ptr [[TO]]
define void @unmasked(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %back = sub i64 0, %i
  %at = getelementptr i32, ptr %p, i64 %back
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret void
}

; The mask is reversed too: the odd lanes have the even elements.
; CHECK-LABEL: @masked(
; CHECK: @llvm.masked.load{{.*}}, <[[#W]] x i1> <i1 true, i1 false,
; CHECK-COUNT-2: shufflevector {{.*}} <i32 [[#W-1]], i32 [[#W-2]], {{.*}}, i32 1, i32 0>
; CHECK: @llvm.masked.store{{.*}}, <[[#W]] x i1> <i1 true, i1 false,
; AVX2: store <8 x i32>
define void @masked(ptr %p) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %back = sub i64 0, %i
  %at = getelementptr i32, ptr %p, i64 %back
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()
