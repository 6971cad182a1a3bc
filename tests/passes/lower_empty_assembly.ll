; RUN: lanewise-opt --run=lower-empty-assembly %s | FileCheck %s

; CHECK-LABEL: @clobbers_memory(
; CHECK-NEXT: fence syncscope("singlethread") seq_cst
; CHECK-NEXT: ret void
define void @clobbers_memory() {
  call void asm sideeffect "", "~{memory}"()
  ret void
}

; CHECK-LABEL: @hides_value(
; CHECK-NEXT: ret i32 %x
define i32 @hides_value(i32 %x) {
  %hidden = call i32 asm "nop;", "=r,0"(i32 %x)
  ret i32 %hidden
}

; Real instructions are left for check-calls to refuse.
; CHECK-LABEL: @has_text(
; CHECK-NEXT: call void asm sideeffect "pause"
define void @has_text() {
  call void asm sideeffect "pause", ""()
  ret void
}
