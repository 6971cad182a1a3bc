; RUN: lanewise-opt --run=linearize,widen %s | FileCheck %s

; CHECK-LABEL: @uniform_and_contiguous
; CHECK: load float, ptr %q
; CHECK: store <4 x float>
define void @uniform_and_contiguous(ptr %p, ptr %q, i64 %first) {
  %lane = call i32 @__lw_lane()
  %wide = zext i32 %lane to i64
  %i = add i64 %first, %wide
  %value = load float, ptr %q
  %at = getelementptr float, ptr %p, i64 %i
  store float %value, ptr %at
  ret void
}

; A 32-bit index is contiguous only behind a test that it doesn't wrap.
; CHECK-LABEL: @may_wrap
; CHECK: icmp ule i32 %i, -4
; CHECK-DAG: store i32 1,
; CHECK-DAG: store <4 x i32> splat (i32 1)
define void @may_wrap(ptr %p, i32 %first) {
  %lane = call i32 @__lw_lane()
  %i = add i32 %first, %lane
  %index = zext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %index
  store i32 1, ptr %at
  ret void
}

; The second load starts early, so as not to read past the last lane's element.
; CHECK-LABEL: @every_other
; CHECK: shufflevector <4 x i32> %{{.*}}, <4 x i32> %{{.*}}, <4 x i32> <i32 0, i32 2, i32 5, i32 7>
define void @every_other(ptr %p, ptr %q) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %from = getelementptr [2 x i32], ptr %p, i64 %i
  %value = load i32, ptr %from
  %to = getelementptr i32, ptr %q, i64 %i
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: @masked
; CHECK: [[INDICES:%.*]] = call <4 x i32> @llvm.masked.load
; CHECK: call <4 x i32> @llvm.masked.gather
; CHECK: call void @llvm.masked.store
define void @masked(ptr %p) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %own = getelementptr i32, ptr %p, i64 %i
  %index = load i32, ptr %own
  %other = getelementptr i32, ptr %p, i32 %index
  %value = load i32, ptr %other
  store i32 %value, ptr %own
  br label %end
end:
  ret void
}

; One atomic operation adds the lanes' total.
; CHECK-LABEL: @one_counter
; CHECK: atomicrmw add
; CHECK-NOT: atomicrmw
define void @one_counter(ptr %p) {
  %lane = call i32 @__lw_lane()
  %old = atomicrmw add ptr %p, i32 %lane monotonic
  ret void
}

declare i32 @__lw_lane()
