; RUN: lanewise-opt --run=lower-vector-division,guard-divisions %s | FileCheck %s

; CHECK-LABEL: @scalar
; CHECK: icmp eq i32 %{{.*}}, -2147483648
; CHECK: [[SAFE:%.*]] = select i1 %{{.*}}, i32 1,
; CHECK: sdiv i32 %{{.*}}, [[SAFE]]
define i32 @scalar(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  ret i32 %q
}

; CHECK-LABEL: @shared_divisor
; CHECK: fdiv double
; CHECK: fmul <4 x double>
; CHECK-NOT: udiv
define <4 x i32> @shared_divisor(<4 x i32> %a, i32 %b) {
  %one = insertelement <4 x i32> poison, i32 %b, i64 0
  %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
  %q = udiv <4 x i32> %a, %all
  ret <4 x i32> %q
}

; CHECK-LABEL: @long
; CHECK: fdiv <4 x double>
; CHECK: srem <4 x i64>
define <4 x i64> @long(<4 x i64> %a, <4 x i64> %b) {
  %r = srem <4 x i64> %a, %b
  ret <4 x i64> %r
}

; RUN: lanewise-opt --run=hide-divisions,lower-vector-division,guard-divisions %s | FileCheck %s
; RUN: lanewise-opt --run=hide-divisions %s | FileCheck %s --check-prefix=HIDDEN
; HIDDEN: call i32 @__lanewise_hidden_division_32(i32 {{[0-9]+}}, i32 %a, i32 %b)
; HIDDEN: speculatable
