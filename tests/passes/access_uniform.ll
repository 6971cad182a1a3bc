; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v3 --width=8 %s \
; RUN:   | %{check-accesses} %s -D#W=8
; RUN: lanewise-opt --run=linearize,widen --cpu=x86-64-v4 --width=16 %s \
; RUN:   | %{check-accesses} %s -D#W=16

; All lanes use one address. The last lane's value is the one that stays.
; CHECK-LABEL: @unmasked(
; CHECK: %old = load i32, ptr %at
; CHECK: [[LAST:%.*]] = add i32 %new, [[#W-1]]
; CHECK: store i32 [[LAST]], ptr %at
define void @unmasked(ptr %at) {
  %lane = call i32 @__lw_lane()
  %old = load i32, ptr %at
  %new = add i32 %old, %lane
  store i32 %new, ptr %at
  ret void
}

; Nothing happens unless a lane is active, and then the last active one stores.
; CHECK-LABEL: @masked(
; CHECK: br i1 %{{.*}}, label %body, label %end
; CHECK: load i32, ptr %at
; CHECK: [[AFTER:%.*]] = call i[[#W]] @llvm.ctlz
; CHECK: zext i[[#W]] [[AFTER]] to i32
; CHECK: sub i32 [[#W-1]],
; CHECK: store i32 %{{.*}}, ptr %at
define void @masked(ptr %at) {
entry:
  %lane = call i32 @__lw_lane()
  %odd = trunc i32 %lane to i1
  br i1 %odd, label %body, label %end
body:
  %old = load i32, ptr %at
  %new = add i32 %old, %lane
  store i32 %new, ptr %at
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()
