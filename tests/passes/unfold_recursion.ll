; RUN: lanewise-opt --run=unfold-recursion %s | FileCheck %s

; CHECK-LABEL: @kernel(
; CHECK-NEXT: call void @tail(
; CHECK-NEXT: call void @[[ONE:descend.[0-9]+]](ptr %p, i32 1)
; CHECK-NEXT: call void @[[ANY:descend.[0-9]+]](ptr %p, i32 %n)
define void @kernel(ptr %p, i32 %n) {
  call void @tail(ptr %p, i32 %n)
  call void @descend(ptr %p, i32 1)
  call void @descend(ptr %p, i32 %n)
  ret void
}

; A tail call becomes a loop.
; CHECK: define internal void @tail(
; CHECK-NOT: call
; CHECK: phi i32 [ %n, %entry ], [ %less, %more ]
; CHECK-NOT: call
define internal void @tail(ptr %p, i32 %n) {
entry:
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %more
more:
  store volatile i32 %n, ptr %p
  %less = sub i32 %n, 1
  call void @tail(ptr %p, i32 %less)
  ret void
end:
  ret void
}

; Each constant depth gets a copy. With an unknown depth the recursion stays.
; CHECK: define internal void @[[ONE]](
; CHECK: call void @[[ZERO:descend.[0-9]+]](ptr %p, i32 0)
; CHECK-NEXT: store i32 1, ptr %p
; CHECK: define internal void @[[ANY]](
; CHECK: call void @[[ANY]](ptr %p, i32 %less)
; CHECK: define internal void @[[ZERO]](
; CHECK-NEXT: entry:
; CHECK-NEXT: ret void
define internal void @descend(ptr %p, i32 %depth) {
entry:
  %done = icmp eq i32 %depth, 0
  br i1 %done, label %end, label %more
more:
  %less = sub i32 %depth, 1
  call void @descend(ptr %p, i32 %less)
  store i32 %depth, ptr %p
  br label %end
end:
  ret void
}
