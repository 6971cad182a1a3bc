; RUN: lanewise-opt --run=copy-by-value-arguments %s | FileCheck %s

; CHECK: define void @kernel(ptr noalias readonly align 4 dereferenceable(8) "lanewise-by-value" %pair)
; CHECK: [[COPY:%.*]] = alloca { i32, i32 }
; CHECK: call void @llvm.memcpy{{.*}}(ptr align 4 [[COPY]], ptr align 4 %pair, i64 8
; CHECK: store i32 1, ptr [[COPY]]
define void @kernel(ptr byval({ i32, i32 }) align 4 %pair) {
  store i32 1, ptr %pair
  ret void
}
