; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8 --check-prefixes=CHECK,AVX2
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16 --check-prefixes=CHECK,AVX512

; Each lane has an access of its own, at a constant distance from the first.
; CHECK-LABEL: @unmasked(
; CHECK: [[LAST:%.*]] = getelementptr i8, ptr %at, i64 [[#mul(W-1,400)]]
; AVX2-COUNT-7: load i32
; AVX512-COUNT-15: load i32
; CHECK: load i32, ptr [[LAST]]
; AVX2-COUNT-8: store i32
; AVX512-COUNT-16: store i32
define void @unmasked(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %at = getelementptr [100 x i32], ptr %p, i64 %i
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret void
}

; The store loops over the active lanes, unless all are.
; CHECK-LABEL: @masked(
; CHECK: @llvm.masked.gather{{.*}}, <[[#W]] x i1> <i1 false, i1 true,
; CHECK: @llvm.cttz
; CHECK: store i32
; CHECK: br i1 %{{.*}}, label %lanes
; AVX2-COUNT-8: store i32
; AVX512-COUNT-16: store i32
define void @masked(ptr %p) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %at = getelementptr [100 x i32], ptr %p, i64 %i
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()
