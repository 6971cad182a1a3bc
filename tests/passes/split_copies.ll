; RUN: lanewise-opt --run=split-copies %s | FileCheck %s

; CHECK-LABEL: define void @fresh(
; CHECK-COUNT-2: load double
; CHECK-COUNT-2: store double
; CHECK-NEXT: ret void
define void @fresh(ptr %from, ptr %to, double %x) {
  store double %x, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: define void @short(
; CHECK-COUNT-2: load float
; CHECK-NOT: i64 %
define void @short(ptr %from, ptr %to, float %x) {
  store float %x, ptr %from
  %pair = load i64, ptr %from
  store i64 %pair, ptr %to
  ret void
}

; CHECK-LABEL: define void @old(
; CHECK: @llvm.memcpy
define void @old(ptr %from, ptr %to, double %x) {
  store double %x, ptr %to
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}
