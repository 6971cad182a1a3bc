; RUN: lanewise-opt --run=describe-kernels,adopt-target,lower-matrices %s \
; RUN:   | FileCheck %s --implicit-check-not=CooperativeMatrix --implicit-check-not=lanewise.matrix

%Matrix = type target("spirv.CooperativeMatrixKHR", float, 3, 8, 8, 2)

; The matrix is a tile that the sub-group shares. A routine copies its rows, with strides in bytes.
; CHECK-LABEL: @copies(
; CHECK: [[TILE:%.*]] = alloca [256 x i8], align 64, !lanewise.shared
; CHECK: [[FROM:%.*]] = addrspacecast ptr addrspace(1) %from to ptr
; CHECK: call void @lanewise.copy.8x8.i32.i32(ptr [[TILE]], i64 32, ptr [[FROM]], i64 400)
; CHECK: [[TO:%.*]] = addrspacecast ptr addrspace(1) %to to ptr
; CHECK: call void @lanewise.copy.8x8.i32.i32(ptr [[TO]], i64 32, ptr [[TILE]], i64 32)
define spir_kernel void @copies(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %m = call %Matrix @lanewise.matrix.load.0(ptr addrspace(1) %from, i32 100, i32 4, i32 0)
  call void @lanewise.matrix.store.0(ptr addrspace(1) %to, i32 8, i32 4, i32 0, %Matrix %m)
  ret void
}

; CHECK-LABEL: @no_matrix(
; CHECK-NEXT: store i32 0
; CHECK-NEXT: ret void
define spir_kernel void @no_matrix(ptr addrspace(1) %p) {
  store i32 0, ptr addrspace(1) %p
  ret void
}

declare %Matrix @lanewise.matrix.load.0(ptr addrspace(1), i32, i32, i32)
declare void @lanewise.matrix.store.0(ptr addrspace(1), i32, i32, i32, %Matrix)
