; RUN: lanewise-opt --run=narrow-component-stores %s | %{check-accesses} %s

; p->z = x
; CHECK-LABEL: @one(
; CHECK-NEXT: [[Z:%.*]] = getelementptr float, ptr addrspace(1) %p, i64 2
; CHECK-NEXT: store float %x, ptr addrspace(1) [[Z]], align 4
define void @one(ptr addrspace(1) %p, float %x) {
  %old = load <4 x float>, ptr addrspace(1) %p
  %new = insertelement <4 x float> %old, float %x, i32 2
  store <4 x float> %new, ptr addrspace(1) %p
  ret void
}

; p->yw = v.xy
; CHECK-LABEL: @two(
; CHECK: load <4 x float>
; CHECK: [[Y:%.*]] = getelementptr float, ptr addrspace(3) %p, i64 1
; CHECK: store float %{{.*}}, ptr addrspace(3) [[Y]]
; CHECK: [[W:%.*]] = getelementptr float, ptr addrspace(3) %p, i64 3
; CHECK: store float %{{.*}}, ptr addrspace(3) [[W]]
define void @two(ptr addrspace(3) %p, <4 x float> %v) {
  %old = load <4 x float>, ptr addrspace(3) %p
  %new = shufflevector <4 x float> %old, <4 x float> %v, <4 x i32> <i32 0, i32 4, i32 2, i32 5>
  store <4 x float> %new, ptr addrspace(3) %p
  ret void
}

; No other work-item writes to a private vector.
; CHECK-LABEL: @private(
; CHECK: load <4 x float>
; CHECK: store <4 x float> %new
define void @private(ptr %p, float %x) {
  %old = load <4 x float>, ptr %p
  %new = insertelement <4 x float> %old, float %x, i32 2
  store <4 x float> %new, ptr %p
  ret void
}

; The first store may change a component that the second puts back.
; CHECK-LABEL: @written_between(
; CHECK: load <4 x float>
; CHECK: store float %x, ptr addrspace(1) %q
; CHECK: store <4 x float> %new
define void @written_between(ptr addrspace(1) %p, ptr addrspace(1) %q, float %x) {
  %old = load <4 x float>, ptr addrspace(1) %p
  store float %x, ptr addrspace(1) %q
  %new = insertelement <4 x float> %old, float %x, i32 2
  store <4 x float> %new, ptr addrspace(1) %p
  ret void
}
