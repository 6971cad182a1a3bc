; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8 --check-prefixes=CHECK,AVX2
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16 --check-prefixes=CHECK,AVX512

; Atomic accesses stay apart, though their addresses are neighbours.
; CHECK-LABEL: @unmasked(
; AVX2-COUNT-8: load atomic i32
; AVX512-COUNT-16: load atomic i32
; AVX2-COUNT-8: store atomic i32
; AVX512-COUNT-16: store atomic i32
define void @unmasked(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %at = getelementptr i32, ptr %p, i64 %i
  %old = load atomic i32, ptr %at monotonic, align 4
  store atomic i32 %old, ptr %at monotonic, align 4
  ret void
}

; Each access becomes a loop over the bits of the mask.
; CHECK-LABEL: @masked(
; CHECK: phi i[[#W]] [ bitcast (<[[#W]] x i1> <i1 false, i1 true,
; CHECK: @llvm.cttz
; CHECK: load atomic i32
; CHECK: br i1 %{{.*}}, label %lanes
; CHECK: phi i[[#W]] [ bitcast (<[[#W]] x i1> <i1 false, i1 true,
; CHECK: @llvm.cttz
; CHECK: store atomic i32
; CHECK: br i1 %{{.*}}, label %lanes
define void @masked(ptr %p) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %at = getelementptr i32, ptr %p, i64 %i
  %old = load atomic i32, ptr %at monotonic, align 4
  store atomic i32 %old, ptr %at monotonic, align 4
  br label %end
end:
  ret void
}

; CHECK-LABEL: @unusual_type(
; AVX2-COUNT-8: load i128
; AVX512-COUNT-16: load i128
; AVX2-COUNT-8: store i128
; AVX512-COUNT-16: store i128
define void @unusual_type(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %at = getelementptr i128, ptr %p, i64 %i
  %old = load i128, ptr %at
  %new = add i128 %old, 1
  store i128 %new, ptr %at
  ret void
}

; CHECK-LABEL: @own_counters(
; AVX2-COUNT-8: atomicrmw add
; AVX512-COUNT-16: atomicrmw add
define void @own_counters(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %at = getelementptr i32, ptr %p, i64 %i
  %old = atomicrmw add ptr %at, i32 1 monotonic
  ret void
}

; One atomic operation adds the lanes' total.
; CHECK-LABEL: @one_counter(
; AVX2: atomicrmw add ptr %p, i32 28
; AVX512: atomicrmw add ptr %p, i32 120
define void @one_counter(ptr %p) {
  %lane = call i32 @__lw_lane()
  %old = atomicrmw add ptr %p, i32 %lane monotonic
  ret void
}

declare i32 @__lw_lane()
