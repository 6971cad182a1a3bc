; RUN: lanewise-opt --run=join-groups --group=2,1,1 --range=64,1,1 %s | FileCheck %s
; RUN: lanewise-opt --run=join-groups --group=1,1,1 %s | FileCheck %s --check-prefix=ONE

declare i64 @__lw_local_id(i32)
declare i64 @__lw_group_id(i32)
declare i64 @__lw_local_size(i32)
declare void @__lw_barrier()

; The local and the group id add up to the global id again.
; CHECK-LABEL: define void @ids(
; CHECK: [[GLOBAL:%.*]] = call i64 @__lw_global_id(i32 0)
; CHECK: [[OFFSET:%.*]] = call i64 @__lw_global_offset(i32 0)
; CHECK: [[ID:%.*]] = sub nuw i64 [[GLOBAL]], [[OFFSET]]
; CHECK-NEXT: store i64 [[ID]]
; ONE-LABEL: define void @ids(
; ONE: @__lw_group_id
define void @ids(ptr %p) {
  %group = call i64 @__lw_group_id(i32 0)
  %size = call i64 @__lw_local_size(i32 0)
  %local = call i64 @__lw_local_id(i32 0)
  %first = mul i64 %group, %size
  %id = add i64 %first, %local
  store i64 %id, ptr %p
  ret void
}

; CHECK-LABEL: define void @meets(
; CHECK: @__lw_barrier
; ONE-LABEL: define void @meets(
; ONE-NEXT: ret void
define void @meets() {
  call void @__lw_barrier()
  ret void
}
