; RUN: lanewise-opt --run=widen %s | FileCheck %s

; CHECK-LABEL: define void @kernel
; CHECK: call <4 x float> @llvm.sqrt.v4f32
; CHECK: call <4 x float> @pure.x4(<4 x float> %{{.*}}, <4 x i32> splat (i32 -1))
; CHECK: lanes:
; CHECK: call void @external(float
define void @kernel() {
  %lane = call i32 @__lw_lane()
  %x = sitofp i32 %lane to float
  %root = call float @llvm.sqrt.f32(float %x)
  %y = call float @pure(float %root)
  call void @external(float %y)
  ret void
}

define internal float @pure(float %x) memory(none) {
  ret float %x
}

declare void @external(float)
declare i32 @__lw_lane()
