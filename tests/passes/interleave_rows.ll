; RUN: lanewise-opt --run=interleave-rows --rows=2 %s | FileCheck %s

; The rows must agree on the guard. They share the load, and each has its own store.
; CHECK: icmp ult i64 %global1, 100
; CHECK-NEXT: icmp ult i64 %{{.*}}, 100
; CHECK: ret i1 false
; CHECK: %shared = load <4 x float>
; CHECK-NOT: load
; CHECK-COUNT-2: store <4 x float> %shared
define i1 @chunk(
    ptr %arguments, ptr %launch, ptr addrspace(3) %scratch, ptr %state, ptr %in, ptr %out,
    i64 %group0, i64 %group1, i64 %group2, i64 %size0, i64 %size1, i64 %size2,
    i64 %local0, i64 %local1, i64 %local2, i64 %global0, i64 %global1, i64 %global2, i32 %count) {
entry:
  %inside = icmp ult i64 %global1, 100
  br i1 %inside, label %body, label %end
body:
  %shared = load <4 x float>, ptr %arguments
  %at = getelementptr <4 x float>, ptr %launch, i64 %global1
  store <4 x float> %shared, ptr %at
  br label %end
end:
  ret i1 true
}
