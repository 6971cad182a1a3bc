; RUN: lanewise-opt --run=speculate,linearize,widen --speculative-form %s | FileCheck %s \
; RUN:   --implicit-check-not=masked

; The guard stays a scalar branch. The chunk gives up if its first and last lanes disagree.
; CHECK: define i1 @kernel
; CHECK: br i1 %{{.*}}, label %sure, label %give.up
; CHECK: br i1 %inside, label %body, label %end
; CHECK: store <4 x i32>
; CHECK: ret i1 true
; CHECK: give.up:
; CHECK-NEXT: ret i1 false
define void @kernel(ptr %p, i64 %first, i64 %n) {
entry:
  %lane = call i32 @__lw_lane()
  %wide = zext i32 %lane to i64
  %i = add i64 %first, %wide
  %inside = icmp ult i64 %i, %n
  br i1 %inside, label %body, label %end
body:
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 1, ptr %at
  br label %end
end:
  ret void
}

declare i32 @__lw_lane()
