; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8 -DPERMUTE=avx2.permd \
; RUN:       --check-prefixes=CHECK,AVX2
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16 -DPERMUTE=avx512.permvar.si.512 \
; RUN:       --check-prefixes=CHECK,AVX512

@small = constant [8 x i8] c"01234567"
@medium = constant [64 x i8] c"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
@writable = global [8 x i8] c"01234567"

; The table is in a register, with a word for each entry.
; CHECK-LABEL: @small_table(
; CHECK: load <[[#W]] x i32>, ptr %own
; CHECK: @llvm.x86.[[PERMUTE]](<[[#W]] x i32> <i32 48, i32 49, i32 50,
; CHECK: store <[[#W]] x i32>
define void @small_table(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %own = getelementptr i32, ptr %p, i64 %i
  %index = load i32, ptr %own
  %at = getelementptr i8, ptr @small, i32 %index
  %byte = load i8, ptr %at
  %word = zext i8 %byte to i32
  store i32 %word, ptr %own
  ret void
}

; Four registers hold 32 entries with AVX2, and 64 with AVX-512.
; CHECK-LABEL: @medium_table(
; CHECK: load <[[#W]] x i32>, ptr %own
; AVX2-COUNT-8: load i32
; AVX2-COUNT-8: load i8
; AVX512-COUNT-4: @llvm.x86.[[PERMUTE]]
; CHECK: store <[[#W]] x i32>
define void @medium_table(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %own = getelementptr i32, ptr %p, i64 %i
  %index = load i32, ptr %own
  %at = getelementptr i8, ptr @medium, i32 %index
  %byte = load i8, ptr %at
  %word = zext i8 %byte to i32
  store i32 %word, ptr %own
  ret void
}

; A table that a kernel may store to stays in memory.
; CHECK-LABEL: @writable_table(
; CHECK: load <[[#W]] x i32>, ptr %own
; AVX2-COUNT-8: load i32
; AVX512-COUNT-16: load i32
; AVX2-COUNT-8: load i8
; AVX512-COUNT-16: load i8
; CHECK: store <[[#W]] x i32>
define void @writable_table(ptr %p) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %own = getelementptr i32, ptr %p, i64 %i
  %index = load i32, ptr %own
  %at = getelementptr i8, ptr @writable, i32 %index
  %byte = load i8, ptr %at
  %word = zext i8 %byte to i32
  store i32 %word, ptr %own
  ret void
}

; The look-up touches no memory, so it needs no mask.
; CHECK-LABEL: @masked(
; CHECK: @llvm.masked.load{{.*}} %own,
; CHECK: @llvm.x86.[[PERMUTE]](<[[#W]] x i32> <i32 48, i32 49, i32 50,
; CHECK: @llvm.masked.store{{.*}} %own,
; AVX2: store <8 x i32>
define void @masked(ptr %p) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %i = zext i32 %lane to i64
  %own = getelementptr i32, ptr %p, i64 %i
  %index = load i32, ptr %own
  %at = getelementptr i8, ptr @small, i32 %index
  %byte = load i8, ptr %at
  %word = zext i8 %byte to i32
  store i32 %word, ptr %own
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()
