; RUN: lanewise-opt --run=widen-indices %s | FileCheck %s

; CHECK-LABEL: @cannot_overflow
; CHECK: [[LANE:%.*]] = sext i32 %lane to i64
; CHECK: [[ROW:%.*]] = mul i64 [[LANE]],
; CHECK: [[INDEX:%.*]] = add i64 [[ROW]], 1
; CHECK: getelementptr float, ptr %p, i64 [[INDEX]]
define void @cannot_overflow(ptr %p, i32 %n) {
  %lane = call i32 @__lw_lane()
  %row = mul nsw i32 %lane, %n
  %index = add nsw i32 %row, 1
  %wide = sext i32 %index to i64
  %at = getelementptr float, ptr %p, i64 %wide
  store float 0.0, ptr %at
  ret void
}

; CHECK-LABEL: @may_wrap
; CHECK: %wide = sext i32 %index to i64
define void @may_wrap(ptr %p, i32 %n) {
  %lane = call i32 @__lw_lane()
  %index = add i32 %lane, %n
  %wide = sext i32 %index to i64
  %at = getelementptr float, ptr %p, i64 %wide
  store float 0.0, ptr %at
  ret void
}

declare i32 @__lw_lane()
