; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8 --check-prefixes=CHECK,AVX2
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16 --check-prefixes=CHECK,AVX512

; The second load starts early, so as not to read past the last lane's element. Stores must leave
; the gaps alone.
; CHECK-LABEL: @unmasked(
; CHECK: [[LOW:%.*]] = load <[[#W]] x i32>, ptr %at
; CHECK: [[REST:%.*]] = getelementptr i32, ptr %at, i32 [[#W-1]]
; CHECK: [[HIGH:%.*]] = load <[[#W]] x i32>, ptr [[REST]]
; CHECK: shufflevector <[[#W]] x i32> [[LOW]], <[[#W]] x i32> [[HIGH]],
; AVX2-SAME: <i32 0, i32 2, i32 4, i32 6, i32 9, i32 11, i32 13, i32 15>
; AVX512-SAME: <i32 0, i32 2, {{.*}}, i32 14, i32 17, {{.*}}, i32 29, i32 31>
; AVX2-COUNT-8: store i32
; AVX512-COUNT-16: store i32
define void @unmasked(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %at = getelementptr [2 x i32], ptr %p, i64 %i
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret void
}

; An inactive lane's element may lie outside the buffer, so no whole vector is read.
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
  %at = getelementptr [2 x i32], ptr %p, i64 %i
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()
