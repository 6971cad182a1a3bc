; RUN: split-file %s %t
; RUN: not lanewise-opt --run=check-calls %t/faulty.ll 2>&1 | FileCheck %s
; RUN: lanewise-opt --run=check-calls %t/sound.ll | FileCheck %s --check-prefix=SOUND

;--- faulty.ll
; One build reports every fault.
; CHECK-DAG: 'kernel' allocates private memory at run time
; CHECK-DAG: 'kernel' has inline assembly
; CHECK-DAG: 'kernel' makes an indirect call
; CHECK-DAG: 'kernel' calls 'endless' with other types than it is defined with
; CHECK-DAG: undefined function 'missing(int)', called by 'kernel'
; CHECK-DAG: undefined variable 'elsewhere'
; CHECK-DAG: 'endless' is recursive
@elsewhere = external addrspace(1) global i32

define void @kernel(ptr %function) {
  %n = load i32, ptr addrspace(1) @elsewhere
  %array = alloca i32, i32 %n
  call void asm "pause", ""()
  call void %function()
  call void @endless(i32 %n)
  call void @_Z7missingi(i32 %n)
  ret void
}

define void @endless() {
  call void @endless()
  ret void
}

declare void @_Z7missingi(i32)

;--- sound.ll
; Intrinsics and primitives need no definition, and nor does what nothing uses.
; SOUND: define void @kernel()
@unusedVariable = external addrspace(1) global i32

define void @kernel() {
  %id = call i64 @__lw_global_id(i32 0)
  %bits = call i64 @llvm.ctpop.i64(i64 %id)
  ret void
}

declare i64 @__lw_global_id(i32)
declare void @unusedFunction()
