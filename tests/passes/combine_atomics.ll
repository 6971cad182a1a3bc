; RUN: lanewise-opt --run=find-tallies,combine-atomics %s | FileCheck %s

; Only the loop at the end, and the function that frees a slot, update the buffer.
; CHECK-LABEL: @counts(
; CHECK: call void @llvm.memset
; CHECK-NOT: atomicrmw
; CHECK: call preserve_allcc void @tally.claim
; CHECK: loop:
; CHECK: atomicrmw add
define void @counts(ptr %arguments, i64 %i) {
  %bins = load ptr addrspace(1), ptr %arguments, !lanewise.buffer !{}
  %at = getelementptr i32, ptr addrspace(1) %bins, i64 %i
  atomicrmw sub ptr addrspace(1) %at, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @reads_too(
; CHECK-NOT: tally
; CHECK: ret i32
define i32 @reads_too(ptr %arguments, i64 %i) {
  %bins = load ptr addrspace(1), ptr %arguments, !lanewise.buffer !{}
  %at = getelementptr i32, ptr addrspace(1) %bins, i64 %i
  atomicrmw add ptr addrspace(1) %at, i32 1 monotonic
  %first = load i32, ptr addrspace(1) %bins
  ret i32 %first
}

; CHECK-LABEL: @follows_a_pointer(
; CHECK-NOT: tally
; CHECK: ret i32
define i32 @follows_a_pointer(ptr %arguments, ptr %pointers) {
  %bins = load ptr addrspace(1), ptr %arguments, !lanewise.buffer !{}
  atomicrmw add ptr addrspace(1) %bins, i32 1 monotonic
  %anywhere = load ptr addrspace(1), ptr %pointers
  %value = load i32, ptr addrspace(1) %anywhere
  ret i32 %value
}

; CHECK-LABEL: @releases(
; CHECK-NOT: tally
; CHECK: ret void
define void @releases(ptr %arguments, ptr %more) {
  %bins = load ptr addrspace(1), ptr %arguments, !lanewise.buffer !{}
  %flag = load ptr addrspace(1), ptr %more, !lanewise.buffer !{}
  atomicrmw add ptr addrspace(1) %bins, i32 1 monotonic
  store atomic i32 1, ptr addrspace(1) %flag release, align 4
  ret void
}
