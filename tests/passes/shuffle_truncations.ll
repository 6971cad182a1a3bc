; RUN: lanewise-opt --run=shuffle-truncations --cpu=x86-64-v4 %s | FileCheck %s
; RUN: lanewise-opt --run=shuffle-truncations %s | FileCheck %s --check-prefix=NARROW

; CHECK: [[HALVES:%.*]] = bitcast <16 x i64> %a to <32 x i32>
; CHECK: shufflevector <32 x i32> [[HALVES]], <32 x i32> poison, <16 x i32> <i32 0, i32 2,
; CHECK: %high = trunc
; NARROW-NOT: shufflevector
define <16 x i32> @kernel(<16 x i64> %a) {
  %low = trunc <16 x i64> %a to <16 x i32>
  %square = mul <16 x i64> %a, %a
  %shifted = lshr <16 x i64> %square, splat (i64 32)
  %high = trunc <16 x i64> %shifted to <16 x i32>
  %sum = add <16 x i32> %low, %high
  ret <16 x i32> %sum
}
