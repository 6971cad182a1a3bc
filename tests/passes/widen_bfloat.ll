; RUN: lanewise-opt --run=widen-bfloat %s | FileCheck %s

declare bfloat @_Z3expDF16b(bfloat)
declare bfloat @_Z17sub_group_shuffleDF16bj(bfloat, i32)
declare bfloat @llvm.fmuladd.bf16(bfloat, bfloat, bfloat)

; CHECK-LABEL: @roundsEachOperation
; CHECK:      [[PRODUCT:%.*]] = fmul float
; CHECK-NEXT: fptrunc float [[PRODUCT]] to bfloat
; CHECK:      [[SUM:%.*]] = fadd float
; CHECK-NEXT: fptrunc float [[SUM]] to bfloat
define bfloat @roundsEachOperation(bfloat %a, bfloat %b, bfloat %c) {
  %result = call bfloat @llvm.fmuladd.bf16(bfloat %a, bfloat %b, bfloat %c)
  ret bfloat %result
}

; CHECK-LABEL: @computesInFloatAndMovesBits
; CHECK: call float @_Z3exp{{.*}}(float
; CHECK: call i16 @_Z17sub_group_shuffle{{.*}}(i16
; CHECK: xor i16 {{.*}}, -32768
define bfloat @computesInFloatAndMovesBits(bfloat %x) {
  %power = call bfloat @_Z3expDF16b(bfloat %x)
  %moved = call bfloat @_Z17sub_group_shuffleDF16bj(bfloat %power, i32 1)
  %negated = fneg bfloat %moved
  ret bfloat %negated
}
