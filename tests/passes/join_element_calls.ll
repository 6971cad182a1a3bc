; RUN: lanewise-opt --run=join-element-calls %s | FileCheck %s

; CHECK-LABEL: @whole(
; CHECK: [[Y:%.*]] = shufflevector
; CHECK: [[RESULT:%.*]] = call <2 x float> @builtin.pow.each2(<2 x float> %x, <2 x float> [[Y]])
; CHECK-NEXT: ret <2 x float> [[RESULT]]
define <2 x float> @whole(<2 x float> %x, float %y) {
  %x0 = extractelement <2 x float> %x, i64 0
  %r0 = call float @builtin.pow(float %x0, float %y)
  %half = insertelement <2 x float> poison, float %r0, i64 0
  %x1 = extractelement <2 x float> %x, i64 1
  %r1 = call float @builtin.pow(float %x1, float %y)
  %both = insertelement <2 x float> %half, float %r1, i64 1
  ret <2 x float> %both
}

; CHECK-LABEL: @picks_one(
; CHECK-COUNT-2: call float @builtin.pow(
define float @picks_one(<2 x float> %x, float %y) {
  %x0 = extractelement <2 x float> %x, i64 0
  %r0 = call float @builtin.pow(float %x0, float %y)
  %half = insertelement <2 x float> poison, float %r0, i64 0
  %x1 = extractelement <2 x float> %x, i64 1
  %r1 = call float @builtin.pow(float %x1, float %y)
  %both = insertelement <2 x float> %half, float %r1, i64 1
  %first = extractelement <2 x float> %both, i64 0
  ret float %first
}

define internal float @builtin.pow(float %x, float %y) {
  ret float %x
}
