; RUN: lanewise-opt --run=speculate --speculative-form %s | FileCheck %s

; The guard and the index before the store are relied on. The same test after it is not.
; CHECK: %inside = icmp slt i32 %i, %n, !lanewise.speculated
; CHECK: %index = sext i32 %i to i64, !lanewise.speculated
; CHECK: %late = icmp slt i32 %i, %m{{$}}
define void @kernel(ptr %p, i32 %first, i32 %n, i32 %m) {
entry:
  %lane = call i32 @__lw_lane()
  %i = add i32 %first, %lane
  %inside = icmp slt i32 %i, %n
  br i1 %inside, label %body, label %end
body:
  %index = sext i32 %i to i64
  %at = getelementptr i32, ptr %p, i64 %index
  store i32 1, ptr %at
  %late = icmp slt i32 %i, %m
  br i1 %late, label %again, label %end
again:
  store i32 2, ptr %at
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()

; Some lane of every chunk is the first, so relying on this would always fail.
; CHECK: %is.first = icmp eq i32 %lane, 0{{$}}
define void @first_lane(ptr %p) {
entry:
  %lane = call range(i32 0, 4) i32 @__lw_lane()
  %is.first = icmp eq i32 %lane, 0
  br i1 %is.first, label %body, label %end
body:
  store i32 1, ptr %p
  br label %end
end:
  ret void
}
