; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8 --check-prefixes=CHECK,AVX2
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16 --check-prefixes=CHECK,AVX512,SLOW
; RUN: lanewise-opt --run=linearize,widen --cpu=sapphirerapids --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16 --check-prefixes=CHECK,AVX512,FAST

; Only a CPU with fast gathers uses one here, and none uses a scatter. Reading the indices again,
; one by one, is quicker than taking their vector apart.
; CHECK-LABEL: @unmasked(
; CHECK: load <[[#W]] x i32>, ptr %own
; AVX2-COUNT-8: load i32, ptr %{{.*}}, align 1
; AVX2-COUNT-8: load i32, ptr %{{.*}}, align 4
; SLOW-COUNT-16: load i32, ptr %{{.*}}, align 1
; SLOW-COUNT-16: load i32, ptr %{{.*}}, align 4
; FAST: @llvm.masked.gather{{.*}}, <16 x i1> splat (i1 true)
; AVX2-COUNT-8: load i32, ptr %{{.*}}, align 1
; AVX512-COUNT-16: load i32, ptr %{{.*}}, align 1
; AVX2-COUNT-8: store i32
; AVX512-COUNT-16: store i32
define void @unmasked(ptr %p, ptr %indices) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %own = getelementptr i32, ptr %indices, i64 %i
  %index = load i32, ptr %own
  %at = getelementptr i32, ptr %p, i32 %index
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret void
}

; Under a mask every CPU gathers. The store loops over the active lanes, unless all are.
; CHECK-LABEL: @masked(
; CHECK: @llvm.masked.load{{.*}} %own, <[[#W]] x i1> <i1 false, i1 true,
; CHECK: @llvm.masked.gather{{.*}}, <[[#W]] x i1> <i1 false, i1 true,
; CHECK: @llvm.cttz
; CHECK: store i32
; CHECK: br i1 %{{.*}}, label %lanes
; AVX2-COUNT-8: store i32
; AVX512-COUNT-16: store i32
define void @masked(ptr %p, ptr %indices) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %own = getelementptr i32, ptr %indices, i64 %i
  %index = load i32, ptr %own
  %at = getelementptr i32, ptr %p, i32 %index
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()
