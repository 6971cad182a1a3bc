; RUN: lanewise-opt --run=hoist-lane-spills %s | FileCheck %s

; CHECK: store <8 x i32> %values, ptr [[SLOT:%[0-9]+]]
; CHECK: loop:
; CHECK-NOT: extractelement
; CHECK: getelementptr i32, ptr [[SLOT]]
define void @each_lane(ptr %p) {
entry:
  %values = load <8 x i32>, ptr %p
  br label %loop
loop:
  %lane = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = extractelement <8 x i32> %values, i32 %lane
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %end
end:
  ret void
}
