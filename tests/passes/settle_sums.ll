; RUN: lanewise-opt --run=fix-rounding,settle-sums %s | FileCheck %s
; RUN: lanewise-opt --run=fix-rounding,settle-sums --cpu=x86-64-v4 %s | FileCheck %s

declare i64 @__lw_global_id(i32)

; CHECK-LABEL: define void @own_row(
; CHECK-NOT: x float>
; CHECK: [[PRODUCT:%.*]] = fmul float %x, %x
; CHECK-NEXT: fadd float %sum, [[PRODUCT]]
define void @own_row(ptr %a, ptr %out, i64 %n) {
entry:
  %id = call i64 @__lw_global_id(i32 0)
  %row = mul i64 %id, %n
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %index = add i64 %row, %k
  %address = getelementptr inbounds float, ptr %a, i64 %index
  %x = load float, ptr %address
  %more = call float @llvm.fmuladd.f32(float %x, float %x, float %sum)
  %next = add nuw nsw i64 %k, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  %total = phi float [ %more, %loop ]
  store float %total, ptr %out
  ret void
}

; CHECK-LABEL: define void @relaxed(
; CHECK: phi <32 x float>
; CHECK-NOT: reduce
; CHECK: fadd <16 x float>
define void @relaxed(ptr %a, ptr %out, i64 %n) {
entry:
  %id = call i64 @__lw_global_id(i32 0)
  %row = mul i64 %id, %n
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %index = add i64 %row, %k
  %address = getelementptr inbounds float, ptr %a, i64 %index
  %x = load float, ptr %address
  %more = call reassoc float @llvm.fmuladd.f32(float %x, float %x, float %sum)
  %next = add nuw nsw i64 %k, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  %total = phi float [ %more, %loop ]
  store float %total, ptr %out
  ret void
}

; Neighbours fill the time here.
; CHECK-LABEL: define void @columns(
; CHECK: call float @llvm.fma.f32
define void @columns(ptr %a, ptr %out, i64 %n) {
entry:
  %id = call i64 @__lw_global_id(i32 0)
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %above = mul i64 %k, %n
  %index = add i64 %above, %id
  %address = getelementptr inbounds float, ptr %a, i64 %index
  %x = load float, ptr %address
  %more = call reassoc float @llvm.fmuladd.f32(float %x, float %x, float %sum)
  %next = add nuw nsw i64 %k, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %end
end:
  %total = phi float [ %more, %loop ]
  store float %total, ptr %out
  ret void
}
