; RUN: lanewise-opt --run=separate-buffers %s | FileCheck %s

; A pointer that was read from a buffer may point anywhere.
; CHECK-LABEL: @load_after_store
; CHECK: store i32 1, ptr %a, align 4, !alias.scope [[A:![0-9]+]], !noalias [[B:![0-9]+]]
; CHECK: load ptr, ptr %b, align 8, !alias.scope [[B]], !noalias [[A]]
; CHECK: store i32 2, ptr %any, align 4{{$}}
define void @load_after_store(ptr %first, ptr %second) {
  %a = load ptr, ptr %first, !lanewise.buffer !{}
  %b = load ptr, ptr %second, !lanewise.buffer !{}
  store i32 1, ptr %a
  %any = load ptr, ptr %b
  store i32 2, ptr %any
  ret void
}

; CHECK-LABEL: @nothing_to_gain
; CHECK-NOT: !noalias
; CHECK: ret void
define void @nothing_to_gain(ptr %first, ptr %second) {
  %a = load ptr, ptr %first, !lanewise.buffer !{}
  %b = load ptr, ptr %second, !lanewise.buffer !{}
  %value = load i32, ptr %b
  store i32 %value, ptr %a
  ret void
}
