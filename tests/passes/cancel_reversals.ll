; RUN: lanewise-opt --run=cancel-reversals %s | FileCheck %s

; Only the counter is left to turn round.
; CHECK-LABEL: define void @backwards(
; CHECK: [[COUNTER:%.*]] = shufflevector <4 x float> %counter, {{.*}} <i32 3, i32 2, i32 1, i32 0>
; CHECK-NEXT: %product = fmul <4 x float> %a, [[COUNTER]]
; CHECK-NEXT: %sum = fadd <4 x float> %product, %b
; CHECK-NEXT: store <4 x float> %sum
define void @backwards(ptr %p, <4 x float> %a, <4 x float> %b, <4 x float> %counter) {
  %ra = shufflevector <4 x float> %a, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %rb = shufflevector <4 x float> %b, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %product = fmul <4 x float> %ra, %counter
  %sum = fadd <4 x float> %product, %rb
  %back = shufflevector <4 x float> %sum, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  store <4 x float> %back, ptr %p
  ret void
}

; CHECK-LABEL: define void @nothing_to_cancel(
; CHECK: store <4 x float> %back
define void @nothing_to_cancel(ptr %p, <4 x float> %a, <4 x float> %b) {
  %sum = fadd <4 x float> %a, %b
  %back = shufflevector <4 x float> %sum, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  store <4 x float> %back, ptr %p
  ret void
}
