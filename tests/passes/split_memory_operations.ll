; RUN: lanewise-opt --run=split-memory-operations %s | FileCheck %s

; CHECK-LABEL: @clears_private_array
; CHECK-COUNT-3: store i32
; CHECK-NOT: memset
define void @clears_private_array() {
  %array = alloca [3 x float]
  call void @llvm.memset.p0.i64(ptr %array, i8 0, i64 12, i1 false)
  ret void
}

; CHECK-LABEL: @copies_struct
; CHECK: load i8
; CHECK: load double
; CHECK: store i8
; CHECK: store double
define void @copies_struct(ptr %from, ptr %to) {
  %value = load { i8, double }, ptr %from
  store { i8, double } %value, ptr %to
  ret void
}

; CHECK-LABEL: @copies_records
; CHECK-COUNT-3: store i32
; CHECK-NEXT: call void @llvm.memcpy
define void @copies_records(ptr %from, ptr %to) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 12, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 20, i1 false)
  ret void
}
