; RUN: lanewise-opt --run=lower-bfloat %s | FileCheck %s --check-prefixes=CHECK,INLINE
; RUN: lanewise-opt --run=lower-bfloat --unoptimized %s | FileCheck %s --check-prefixes=CHECK,HELPER

; CHECK: @table = constant { i8, [2 x i16] } { i8 1, [2 x i16] [i16 16256, i16 32641] }
@table = constant { i8, [2 x bfloat] } { i8 1, [2 x bfloat] [bfloat 0xR3F80, bfloat 0xR7F81] }

; CHECK-LABEL: define <2 x i16> @narrow(<2 x float> %x, i1 %keep)
; INLINE-NOT:     call
; INLINE:         add <2 x i32> {{.*}}, splat (i32 32767)
; HELPER-COUNT-2: call float @__truncsfbf2(float
; CHECK:          select i1 %keep, <2 x i16> {{.*}}, <2 x i16> <i16 1, i16 -32768>
define <2 x bfloat> @narrow(<2 x float> %x, i1 %keep) {
  %rounded = fptrunc <2 x float> %x to <2 x bfloat>
  %result = select nnan i1 %keep, <2 x bfloat> %rounded, <2 x bfloat> <bfloat 0xR0001, bfloat 0xR8000>
  ret <2 x bfloat> %result
}

; CHECK-LABEL: define float @extend(ptr byval([1 x i16]) %from)
; CHECK: load i16
; CHECK: shl i32 {{.*}}, 16
define float @extend(ptr byval([1 x bfloat]) %from) {
  %x = load bfloat, ptr %from
  %wide = fpext bfloat %x to float
  ret float %wide
}
