; RUN: lanewise-opt --run=widen-bfloat,lower-bfloat - < %s | FileCheck %s --implicit-check-not=bfloat \
; RUN:   --implicit-check-not=__truncsfbf2
; RUN: lanewise-opt --run=widen-bfloat,lower-bfloat --unoptimized %s | FileCheck %s --check-prefix=HELPER

; CHECK: define i16 @sum(i16 %a, i16 %b)
; CHECK: fadd float
; HELPER: call float @__truncsfbf2(float
source_filename = "test"

define bfloat @sum(bfloat %a, bfloat %b) {
  %sum = fadd bfloat %a, %b
  ret bfloat %sum
}
