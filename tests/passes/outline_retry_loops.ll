; RUN: lanewise-opt --run=outline-retry-loops %s | FileCheck %s

; CHECK-LABEL: define void @add(
; CHECK-NOT: cmpxchg
; CHECK: call void @add.loop(
define void @add(ptr %p) {
entry:
  br label %loop
loop:
  %old = load volatile i32, ptr %p
  %new = add i32 %old, 3
  %pair = cmpxchg ptr %p, i32 %old, i32 %new monotonic monotonic
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}

; CHECK-LABEL: define void @lock(
; CHECK-NOT: call
; CHECK: cmpxchg
define void @lock(ptr %p) {
entry:
  br label %loop
loop:
  %pair = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  %done = extractvalue { i32, i1 } %pair, 1
  br i1 %done, label %end, label %loop
end:
  ret void
}
