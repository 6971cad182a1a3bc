; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8 --check-prefixes=CHECK,AVX2
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16 --check-prefixes=CHECK,AVX512

; CHECK-LABEL: @unmasked(
; CHECK: load <[[#W]] x i32>, ptr %at
; CHECK: store <[[#W]] x i32> %{{.*}}, ptr %at
define void @unmasked(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %at = getelementptr i32, ptr %p, i64 %i
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  ret void
}

; A masked store is slow with AVX2, so a plain one does if all lanes are active.
; CHECK-LABEL: @masked(
; CHECK: @llvm.masked.load{{.*}} %at, <[[#W]] x i1> <i1 false, i1 true,
; AVX2: icmp eq i8 {{.*}}, -1
; CHECK: @llvm.masked.store{{.*}} %at, <[[#W]] x i1> <i1 false, i1 true,
; AVX2: store <8 x i32> %{{.*}}, ptr %at
define void @masked(ptr %p) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %at = getelementptr i32, ptr %p, i64 %i
  %old = load i32, ptr %at
  %new = add i32 %old, 1
  store i32 %new, ptr %at
  br label %end
end:
  ret void
}

; AVX2 can't mask bytes. It loops over the active lanes, unless all are.
; CHECK-LABEL: @masked_bytes(
; AVX2: @llvm.cttz
; AVX2: load i8
; AVX2: load <8 x i8>, ptr %at
; AVX2: @llvm.cttz
; AVX2: store i8
; AVX2: store <8 x i8> %{{.*}}, ptr %at
; AVX512: @llvm.masked.load.v16i8
; AVX512: @llvm.masked.store.v16i8
define void @masked_bytes(ptr %p) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %at = getelementptr i8, ptr %p, i64 %i
  %old = load i8, ptr %at
  %new = add i8 %old, 1
  store i8 %new, ptr %at
  br label %end
end:
  ret void
}

; Inactive lanes may read local memory. The mark lets a later pass drop the store's mask too.
; CHECK-LABEL: @masked_local(
; CHECK: load <[[#W]] x i32>, ptr addrspace(3) %at
; CHECK: @llvm.masked.store{{.*}} !lanewise.overhang
define void @masked_local(ptr addrspace(3) %p) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %at = getelementptr i32, ptr addrspace(3) %p, i64 %i
  %old = load i32, ptr addrspace(3) %at
  %new = add i32 %old, 1
  store i32 %new, ptr addrspace(3) %at
  br label %end
end:
  ret void
}

; A 32-bit index is contiguous only behind a test that it doesn't wrap.
; CHECK-LABEL: @may_wrap(
; CHECK: icmp ule i32 %i, -[[#W]]
; AVX2-COUNT-8: store i32 1,
; AVX512-COUNT-16: store i32 1,
; CHECK: store <[[#W]] x i32> splat (i32 1), ptr %at
define void @may_wrap(ptr %p, i32 %first) {
  %lane = call i32 @__lw_lane()
  %i = add i32 %first, %lane
  %index = zext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %index
  store i32 1, ptr %at
  ret void
}

declare i32 @__lw_lane()
