; RUN: lanewise-opt --run=lower-root-estimates --cpu=x86-64-v4 %s | FileCheck %s

; CHECK-LABEL: define void @kernel
; CHECK: call <4 x float> @llvm.x86.avx512.rsqrt14.ps.128
; CHECK: call <4 x double> @llvm.x86.avx512.rsqrt14.pd.256
; CHECK-COUNT-2: call <16 x float> @llvm.x86.avx512.rsqrt14.ps.512
; CHECK-NOT: call
; CHECK: ret void
define void @kernel(ptr %out, float %one, <3 x double> %few, <24 x float> %many) {
  %a = call float @llvm.pow(float %one, float -0.5)
  store float %a, ptr %out
  %b = call <3 x double> @llvm.pow(<3 x double> %few, <3 x double> splat (double -0.5))
  store <3 x double> %b, ptr %out
  %c = call <24 x float> @llvm.pow(<24 x float> %many, <24 x float> splat (float -0.5))
  store <24 x float> %c, ptr %out
  ret void
}
