; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8 --check-prefixes=CHECK,AVX2
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16 --check-prefixes=CHECK,AVX512

; A test at run time finds out whether the lanes are neighbours after all.
; CHECK-LABEL: @unmasked(
; CHECK: icmp eq i64 %{{.*}}, 4
; AVX2-COUNT-8: load i32
; AVX512-COUNT-16: load i32
; CHECK: load <[[#W]] x i32>, ptr %at
; CHECK: icmp eq i64 %{{.*}}, 4
; AVX2-COUNT-8: store i32
; AVX512-COUNT-16: store i32
; CHECK: store <[[#W]] x i32> %{{.*}}, ptr %at
define void @unmasked(ptr %p, i64 %step) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %index = mul i64 %i, %step
  %at = getelementptr i32, ptr %p, i64 %index
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret void
}

; CHECK-LABEL: @masked(
; CHECK: icmp eq i64 %{{.*}}, 4
; CHECK: @llvm.masked.gather{{.*}}, <[[#W]] x i1> <i1 false, i1 true,
; CHECK: @llvm.masked.load{{.*}} %at, <[[#W]] x i1> <i1 false, i1 true,
; CHECK: icmp eq i64 %{{.*}}, 4
; CHECK: @llvm.cttz
; CHECK: store i32
; CHECK: br i1 %{{.*}}, label %lanes
; AVX2-COUNT-8: store i32
; AVX512-COUNT-16: store i32
; CHECK: @llvm.masked.store{{.*}} %at, <[[#W]] x i1> <i1 false, i1 true,
; AVX2: store <8 x i32> %{{.*}}, ptr %at
define void @masked(ptr %p, i64 %step) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %index = mul i64 %i, %step
  %at = getelementptr i32, ptr %p, i64 %index
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()
