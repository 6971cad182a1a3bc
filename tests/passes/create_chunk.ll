; RUN: lanewise-opt --run=create-chunk --argument-offsets=0,8 %s | FileCheck %s

; A value is loaded from the argument block, and all local memory comes from scratch memory.
; CHECK: define internal void @kernel(ptr {{.*}}dereferenceable(16) %0, ptr {{.*}} %1, ptr addrspace(3) %2,
; CHECK: [[VALUE:%.*]] = load i32
; CHECK: [[OFFSET:%.*]] = load i64
; CHECK: [[ARGUMENT:%.*]] = getelementptr i8, ptr addrspace(3) %2, i64 [[OFFSET]]
; CHECK: store i32 [[VALUE]], ptr addrspace(3) [[ARGUMENT]]
; CHECK-NOT: @tile
@tile = internal addrspace(3) global [4 x i32] undef

define void @kernel(i32 %value, ptr addrspace(3) %argument) {
  store i32 %value, ptr addrspace(3) %argument
  store i32 %value, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i64 2)
  ret void
}
