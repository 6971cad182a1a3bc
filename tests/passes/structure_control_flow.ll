; RUN: lanewise-opt --run=structure-control-flow %s | FileCheck %s --implicit-check-not=switch \
; RUN:   --implicit-check-not=unreachable --implicit-check-not="ret void"

; A cycle with two ways in gets one header, and three ways out become one return.
; CHECK-DAG: tangle:
; CHECK-DAG: ret void
define void @kernel(i32 %way, i1 %c) {
entry:
  switch i32 %way, label %never [ i32 0, label %a
                                  i32 1, label %b ]
a:
  br i1 %c, label %b, label %first
b:
  br i1 %c, label %second, label %a
first:
  ret void
second:
  ret void
never:
  unreachable
}
