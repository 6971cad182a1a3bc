; RUN: lanewise-opt --run=transpose-rows --rows=2 %s | FileCheck %s
; RUN: lanewise-opt --run=transpose-rows --rows=1 %s | FileCheck %s --check-prefix=ALONE

; If the rows turn out to be neighbours, each lane loads both at once.
; CHECK: icmp eq i64
; CHECK-COUNT-4: load <2 x double>
; CHECK-COUNT-8: load <1 x double>
; CHECK-COUNT-2: phi <4 x double>
; ALONE-NOT: br
; ALONE-COUNT-8: load <1 x double>
define <4 x double> @rows(ptr %first, ptr %second, i64 %stride) {
  %a = call <4 x double> @llvm.experimental.vp.strided.load(ptr %first, i64 %stride, <4 x i1> splat (i1 true), i32 4)
  %b = call <4 x double> @llvm.experimental.vp.strided.load(ptr %second, i64 %stride, <4 x i1> splat (i1 true), i32 4)
  %sum = fadd <4 x double> %a, %b
  ret <4 x double> %sum
}
