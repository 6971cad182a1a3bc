; RUN: lanewise-opt --run=remove-unused,adopt-target,extract-variables %s \
; RUN:   | FileCheck %s --implicit-check-not=@unused

; CHECK: @cursor.variable = external addrspace(1) global ptr addrspace(2)
@cursor = addrspace(1) global ptr addrspace(2) @pointedTo
; CHECK: @pointedTo.variable = external addrspace(2) constant i32
@pointedTo = addrspace(2) constant i32 1
; CHECK: @foldable = internal addrspace(2) constant i32 2
@foldable = addrspace(2) global i32 2
; CHECK: @tile = internal addrspace(3) global i32
@tile = addrspace(3) global i32 poison
@unusedTable = addrspace(2) constant i32 3

; CHECK: define internal void @helper
define void @helper() {
  %x = load i32, ptr addrspace(2) @foldable
  store i32 %x, ptr addrspace(3) @tile
  ret void
}

define void @unusedHelper() {
  ret void
}

; CHECK: define void @kernel
define spir_kernel void @kernel() {
  call void @helper()
  ret void
}
