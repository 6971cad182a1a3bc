; RUN: lanewise-opt --run=inline-calls %s | FileCheck %s

; A small callee goes in. A cold one stays out, and is marked pure for the vectoriser.
; CHECK-LABEL: define float @kernel
; CHECK-NOT: @twice
; CHECK: fadd float %x, %x
; CHECK: call float @rare
; CHECK: define internal float @rare(float %x) [[RARE:#[0-9]+]]
; CHECK: attributes [[RARE]] = { cold noinline {{.*}}memory(none)
define float @kernel(float %x) {
  %a = call float @twice(float %x)
  %b = call float @rare(float %a)
  ret float %b
}

define internal float @rare(float %x) cold noinline {
  %y = fmul float %x, %x
  ret float %y
}

define internal float @twice(float %x) noinline {
  %y = fadd float %x, %x
  ret float %y
}
