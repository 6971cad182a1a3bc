; RUN: lanewise-opt --run=widen-masks %s | FileCheck %s
; RUN: lanewise-opt --run=widen-masks --cpu=x86-64-v4 %s | FileCheck %s --check-prefix=REGISTERS

; CHECK: [[WIDE:%.*]] = sext <16 x i1> %less to <16 x i32>
; CHECK: [[CARRIED:%.*]] = phi <16 x i32>
; CHECK: and <16 x i32> [[CARRIED]], [[WIDE]]
; CHECK: or <8 x i32>
; CHECK: bitcast <8 x i1> %{{.*}} to i8
; REGISTERS-NOT: sext
define void @kernel(<16 x float> %a, <16 x float> %b) {
entry:
  %less = fcmp olt <16 x float> %a, %b
  br label %loop
loop:
  %mask = phi <16 x i1> [ splat (i1 true), %entry ], [ %next, %loop ]
  %next = and <16 x i1> %mask, %less
  %bits = bitcast <16 x i1> %next to i16
  %any = icmp ne i16 %bits, 0
  br i1 %any, label %loop, label %end
end:
  ret void
}
