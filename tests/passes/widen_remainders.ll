; RUN: lanewise-opt --run=speculate,linearize,widen --speculative-form %s | FileCheck %s \
; RUN:   --implicit-check-not=gather

; `i & (n - 1)` counts up with the lanes, also after LLVM has cleared the top bit of the -1. `i & -n`
; is the same in all of them.
; CHECK: load <4 x i32>
; CHECK: load i32
define void @kernel(ptr %out, ptr %in, i64 %first, i64 %n) {
  %lane = call i32 @__lw_lane()
  %wide = zext i32 %lane to i64
  %i = add i64 %first, %wide
  %inRun = add i64 %n, 9223372036854775807
  %remainder = and i64 %i, %inRun
  %from = getelementptr i32, ptr %in, i64 %remainder
  %own = load i32, ptr %from
  %ofRun = sub i64 0, %n
  %start = and i64 %i, %ofRun
  %head = getelementptr i32, ptr %in, i64 %start
  %shared = load i32, ptr %head
  %sum = add i32 %own, %shared
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %sum, ptr %to
  ret void
}

declare i32 @__lw_lane()
