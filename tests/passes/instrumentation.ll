; LLVM's options for printing and timing cover our passes, and those of LLVM that they run.
; RUN: lanewise-opt --run=structure-control-flow -print-before=structure-control-flow \
; RUN:   -time-passes %s 2>&1 > %t | FileCheck %s

; CHECK: IR Dump Before structure-control-flow
; CHECK: unreachable
; CHECK: Pass execution timing report
; CHECK-DAG: structure-control-flow
; CHECK-DAG: LowerSwitchPass
define void @kernel() {
  unreachable
}
