; RUN: lanewise-opt --run=scalarize-vectors %s | FileCheck %s

; CHECK-LABEL: @alike
; CHECK: fmul <4 x float>
define void @alike(ptr %p) {
  %v = load <4 x float>, ptr %p
  %square = fmul <4 x float> %v, %v
  store <4 x float> %square, ptr %p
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
