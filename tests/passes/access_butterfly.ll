; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8 -DPERMUTE=avx2.permd \
; RUN:       --check-prefixes=CHECK,AVX2
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16 -DPERMUTE=avx512.permvar.si.512 \
; RUN:       --check-prefixes=CHECK,AVX512

; There are three ways, and the last is the fastest: anywhere; a permuted vector, if the ids start
; at a multiple of the width; and a plain vector, if `k` flips no bit in which the lanes differ.
; CHECK-LABEL: @unmasked(
; CHECK: and i64 %id, [[#W-1]]
; CHECK: @llvm.masked.gather
; CHECK: load <[[#W]] x i32>
; CHECK: @llvm.x86.[[PERMUTE]]
; CHECK: load <[[#W]] x i32>, ptr %at
; CHECK: and i64 %id, [[#W-1]]
; AVX2-COUNT-8: store i32
; AVX512-COUNT-16: store i32
; CHECK: [[NEW:%.*]] = call <[[#W]] x i32> @llvm.x86.[[PERMUTE]]
; CHECK: store <[[#W]] x i32> [[NEW]],
; CHECK: store <[[#W]] x i32> %{{.*}}, ptr %at
define void @unmasked(ptr %p, i64 %first, i64 %k) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %id = add i64 %first, %i
  %partner = xor i64 %id, %k
  %at = getelementptr i32, ptr %p, i64 %partner
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret void
}

; The mask is permuted along with the values.
; CHECK-LABEL: @masked(
; CHECK: @llvm.masked.gather{{.*}}, <[[#W]] x i1> <i1 false, i1 true,
; CHECK: @llvm.x86.[[PERMUTE]](<[[#W]] x i32> <i32 0, i32 -1,
; CHECK: [[READS:%.*]] = icmp slt
; CHECK: @llvm.masked.load{{.*}}, <[[#W]] x i1> [[READS]],
; CHECK: @llvm.x86.[[PERMUTE]]
; CHECK: @llvm.masked.load{{.*}} %at, <[[#W]] x i1> <i1 false, i1 true,
; CHECK: @llvm.cttz
; CHECK: store i32
; CHECK: br i1 %{{.*}}, label %lanes
; CHECK: [[NEW:%.*]] = call <[[#W]] x i32> @llvm.x86.[[PERMUTE]]
; CHECK: @llvm.x86.[[PERMUTE]](<[[#W]] x i32> <i32 0, i32 -1,
; CHECK: [[WRITES:%.*]] = icmp slt
; CHECK: @llvm.masked.store{{.*}} [[NEW]], {{.*}} [[WRITES]])
; AVX2: store <8 x i32> [[NEW]],
; CHECK: @llvm.masked.store{{.*}} %at, <[[#W]] x i1> <i1 false, i1 true,
; AVX2: store <8 x i32> %{{.*}}, ptr %at
define void @masked(ptr %p, i64 %first, i64 %k) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %id = add i64 %first, %i
  %partner = xor i64 %id, %k
  %at = getelementptr i32, ptr %p, i64 %partner
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  br label %end
end:
  ret void
}

; If the partners are in the same vector, one store does for both. Otherwise each goes its own way.
; CHECK-LABEL: @exchange(
; CHECK: icmp eq ptr %{{.*}}, %own
; CHECK: @llvm.masked.store{{.*}} %own,
; AVX2: store <8 x i32> splat (i32 1), ptr %own
; CHECK: store i32 2,
; CHECK: @llvm.masked.store
; AVX2: store <8 x i32>
; CHECK: @llvm.masked.store{{.*}} %at,
; AVX2: store <8 x i32> splat (i32 2), ptr %at
; CHECK: [[THEIRS:%.*]] = call <[[#W]] x i32> @llvm.x86.[[PERMUTE]](<[[#W]] x i32> splat (i32 2),
; CHECK: [[BOTH:%.*]] = select {{.*}} [[THEIRS]], <[[#W]] x i32> splat (i32 1)
; CHECK: [[EITHER:%.*]] = or <[[#W]] x i1>
; CHECK: @llvm.masked.store{{.*}} [[BOTH]], {{.*}} [[EITHER]])
; AVX2: store <8 x i32> [[BOTH]],
define void @exchange(ptr %p, i64 %first, i64 %k) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %id = add i64 %first, %i
  %partner = xor i64 %id, %k
  %at = getelementptr i32, ptr %p, i64 %partner
  %own = getelementptr i32, ptr %p, i64 %id
  store i32 1, ptr %own
  store i32 2, ptr %at
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()
