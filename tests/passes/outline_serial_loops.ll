; RUN: lanewise-opt --run=outline-serial-loops %s | FileCheck %s

; Only the marked loop leaves.
; CHECK-LABEL: define void @two(
; CHECK: store i32 1
; CHECK: call void @two.serial(
; CHECK-LABEL: define internal void @two.serial(
; CHECK: store i32 2
define void @two(ptr %p, i64 %n) {
entry:
  br label %stays
stays:
  %i = phi i64 [ 0, %entry ], [ %i.next, %stays ]
  %a = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %a
  %i.next = add i64 %i, 1
  %again = icmp ult i64 %i.next, %n
  br i1 %again, label %stays, label %between
between:
  br label %serial
serial:
  %j = phi i64 [ 0, %between ], [ %j.next, %serial ]
  %b = getelementptr i32, ptr %p, i64 %j
  store i32 2, ptr %b
  %j.next = add i64 %j, 1
  %more = icmp ult i64 %j.next, %n
  br i1 %more, label %serial, label %end, !lanewise.serial !{}
end:
  ret void
}
