; The line that ends in "filler" is repeated, to make a function that is huge and one that is not.
; RUN: %{python} %S/repeat_filler.py 6000 < %s | lanewise-opt --run=shorten-live-ranges \
; RUN:   | FileCheck %s
; RUN: %{python} %S/repeat_filler.py 1000 < %s | lanewise-opt --run=shorten-live-ranges \
; RUN:   | FileCheck %s --check-prefix=MODEST

; The block is cut into stretches. A value reaches a distant one through the stack.
; CHECK: [[SLOT:%.*]] = alloca i32
; CHECK-NEXT: %far = load i32, ptr %p
; CHECK-NEXT: store i32 %far, ptr [[SLOT]]
; CHECK-NEXT: %near = add i32 %far, 1
; CHECK-NEXT: store i32 %near, ptr %p
; CHECK-COUNT-30: br label
; CHECK: [[AGAIN:%.*]] = load i32, ptr [[SLOT]]
; CHECK: ret i32 [[AGAIN]]
; MODEST-NOT: {{alloca|br label}}
; MODEST: ret i32 %far
define i32 @kernel(ptr %p) {
  %far = load i32, ptr %p
  %near = add i32 %far, 1
  store i32 %near, ptr %p
  store volatile i32 0, ptr %p ; filler
  ret i32 %far
}
