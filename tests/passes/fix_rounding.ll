; RUN: lanewise-opt --run=fix-rounding %s | FileCheck %s --check-prefixes=CHECK,FUSED
; RUN: lanewise-opt --run=fix-rounding --cpu=x86-64 %s | FileCheck %s --check-prefixes=CHECK,APART

; CHECK-LABEL: define float @kernel
; FUSED: call float @llvm.fma.f32(float %a, float %b, float %c)
; FUSED: call nnan float @llvm.fma.f32(float %a, float %a,
; APART: fadd float
; APART: fadd nnan float %square,
; CHECK: %strict = fmul float
; CHECK-NEXT: fadd float %strict, %c
; CHECK-NEXT: fmul float %result, 2.500000e-01
; CHECK-NEXT: %quotient = fdiv float
define float @kernel(float %a, float %b, float %c) {
  %allowed = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  %square = fmul fast float %a, %a
  %fast = fadd fast float %square, %allowed
  %strict = fmul float %fast, %b
  %result = fadd float %strict, %c
  %relaxed = fdiv arcp float %result, 4.0
  %quotient = fdiv float %relaxed, 4.0
  ret float %quotient
}
