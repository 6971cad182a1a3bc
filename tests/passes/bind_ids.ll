; RUN: lanewise-opt --run=bind-ids --masked-form %s | FileCheck %s

; CHECK: [[LANE:%.*]] = call range(i32 0, 4) i32 @__lw_lane()
; CHECK: [[X:%.*]] = add i64 %global0,
; CHECK: icmp ult i32 [[LANE]], %count
; CHECK: call void @use(i64 [[X]], i64 %global1, i64 0)
define void @chunk(
    ptr %arguments, ptr %launch, ptr addrspace(3) %scratch, ptr %state, ptr %in, ptr %out,
    i64 %group0, i64 %group1, i64 %group2, i64 %size0, i64 %size1, i64 %size2,
    i64 %local0, i64 %local1, i64 %local2, i64 %global0, i64 %global1, i64 %global2, i32 %count) {
  %x = call i64 @__lw_global_id(i32 0)
  %y = call i64 @__lw_global_id(i32 1)
  %beyond = call i64 @__lw_global_id(i32 3)
  call void @use(i64 %x, i64 %y, i64 %beyond)
  ret void
}

declare i64 @__lw_global_id(i32)
declare void @use(i64, i64, i64)
