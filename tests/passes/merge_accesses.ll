; RUN: lanewise-opt --run=merge-accesses %s | FileCheck %s

; CHECK-LABEL: @fields
; CHECK: load <2 x float>
; CHECK-NOT: load
define float @fields(ptr %structs) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %x.at = getelementptr [2 x float], ptr %structs, i64 %i
  %y.at = getelementptr i8, ptr %x.at, i64 4
  %y = load float, ptr %y.at
  %x = load float, ptr %x.at
  %sum = fadd float %x, %y
  ret float %sum
}

; CHECK-LABEL: @store_between
; CHECK-NOT: <2 x float>
define float @store_between(ptr %structs, ptr %other) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %x.at = getelementptr [2 x float], ptr %structs, i64 %i
  %y.at = getelementptr i8, ptr %x.at, i64 4
  %x = load float, ptr %x.at
  store float %x, ptr %other
  %y = load float, ptr %y.at
  ret float %y
}

; Each of these is one whole vector already.
; CHECK-LABEL: @stencil
; CHECK-NOT: <2 x float>
define float @stencil(ptr %row) {
  %lane = call i32 @__lw_lane()
  %i = zext i32 %lane to i64
  %x.at = getelementptr float, ptr %row, i64 %i
  %y.at = getelementptr i8, ptr %x.at, i64 4
  %x = load float, ptr %x.at
  %y = load float, ptr %y.at
  %sum = fadd float %x, %y
  ret float %sum
}

declare i32 @__lw_lane()
