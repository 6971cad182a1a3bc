; RUN: lanewise-opt --run=scalarize-vectors %s | FileCheck %s

; CHECK-LABEL: @alike
; CHECK: fmul <4 x float>
define void @alike(ptr %p) {
  %v = load <4 x float>, ptr %p
  %square = fmul <4 x float> %v, %v
  store <4 x float> %square, ptr %p
  ret void
}

; CHECK-LABEL: @swizzled
; CHECK: fmul <4 x float>
define void @swizzled(ptr %p) {
  %v = load <4 x float>, ptr %p
  %turned = shufflevector <4 x float> %v, <4 x float> poison, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %product = fmul <4 x float> %v, %turned
  store <4 x float> %product, ptr %p
  ret void
}

; CHECK-LABEL: @picked
; CHECK: load <4 x float>
; CHECK-NOT: fmul <4 x float>
; CHECK: fadd float
define float @picked(ptr %p) {
  %v = load <4 x float>, ptr %p
  %square = fmul <4 x float> %v, %v
  %x = extractelement <4 x float> %square, i32 0
  %y = extractelement <4 x float> %square, i32 1
  %sum = fadd float %x, %y
  ret float %sum
}

; CHECK-LABEL: @three
; CHECK-COUNT-3: fmul float
define void @three(ptr %p) {
  %v = load <3 x float>, ptr %p
  %square = fmul <3 x float> %v, %v
  store <3 x float> %square, ptr %p
  ret void
}
