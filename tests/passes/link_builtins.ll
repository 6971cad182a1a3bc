; RUN: lanewise-opt --run=adopt-target,link-builtins %s | FileCheck %s

; CHECK-LABEL: @primitive(
; CHECK: call i64 @__lw_global_id(i32 0)
define i64 @primitive() {
  %id = call i64 @_Z13get_global_idj(i32 0)
  ret i64 %id
}

; The name tells whether the operands have a sign.
; CHECK-LABEL: @instruction(
; CHECK: call i32 @llvm.umax.i32(i32 %a, i32 %b)
define i32 @instruction(i32 %a, i32 %b) {
  %larger = call i32 @_Z3maxjj(i32 %a, i32 %b)
  ret i32 %larger
}

; CHECK-LABEL: @from_library(
; CHECK: call {{.*}}float @[[ERF:.*erf.*]](float %x)
define float @from_library(float %x) {
  %y = call float @_Z3erff(float %x)
  ret float %y
}

; A program's own function stays, even with the name of a built-in.
; CHECK-LABEL: @own(
; CHECK-NEXT: call i32 @_Z3minjj(i32 %a, i32 %b)
define i32 @own(i32 %a, i32 %b) {
  %first = call i32 @_Z3minjj(i32 %a, i32 %b)
  ret i32 %first
}

define i32 @_Z3minjj(i32 %a, i32 %b) {
  ret i32 %a
}

; CHECK: define {{.*}}float @[[ERF]](
declare i64 @_Z13get_global_idj(i32)
declare i32 @_Z3maxjj(i32, i32)
declare float @_Z3erff(float)
