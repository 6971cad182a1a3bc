; RUN: lanewise-opt --run=guide-unrolling %s | FileCheck %s

; CHECK-LABEL: define void @insert(
; CHECK: br i1 %more, label %test, label %end, !llvm.loop
define void @insert(ptr addrspace(1) %p, i32 %x, i1 %again) {
start:
  br label %entry
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %move ]
  %at = getelementptr i32, ptr addrspace(1) %p, i64 %i
  %old = load i32, ptr addrspace(1) %at
  %less = icmp slt i32 %old, %x
  br i1 %less, label %move, label %end
move:
  store i32 %x, ptr addrspace(1) %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 10
  br i1 %more, label %test, label %end
end:
  br i1 %again, label %entry, label %done
done:
  ret void
}

; CHECK-LABEL: define void @fill(
; CHECK: br i1 %more, label %loop, label %end{{$}}
; CHECK: "llvm.loop.unroll.disable"
define void @fill(ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %p, i64 %i
  store i32 0, ptr addrspace(1) %at
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 10
  br i1 %more, label %loop, label %end
end:
  ret void
}
