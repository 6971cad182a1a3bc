; RUN: lanewise-opt --run=lay-out-private-arrays %s | FileCheck %s

; Lanes are 4 bytes apart, and elements 4 lanes.
; CHECK-LABEL: @words
; CHECK: alloca [128 x i8]
; CHECK: mul i64 %{{.*}}, 4
; CHECK: [[OFFSET:%.*]] = mul i64 %i, 4
; CHECK: mul i64 [[OFFSET]], 4
define void @words(i64 %i) {
  %array = alloca [8 x i32]
  %slot = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %slot
  ret void
}

; Accesses of two sizes leave each lane a whole copy.
; CHECK-LABEL: @mixed
; CHECK: alloca [128 x i8]
; CHECK: mul i64 %{{.*}}, 32
define i8 @mixed(i64 %i) {
  %array = alloca [8 x i32]
  store i32 1, ptr %array
  %slot = getelementptr i8, ptr %array, i64 %i
  %byte = load i8, ptr %slot
  ret i8 %byte
}
