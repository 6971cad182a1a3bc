; RUN: lanewise-opt --run=flatten-debug-info %s \
; RUN:   | FileCheck %s --implicit-check-not=xderef --implicit-check-not=linkageName

; The steps that choose an address space go, and all others stay.
; CHECK: #dbg_declare(ptr %a, !{{[0-9]+}}, !DIExpression(),
; CHECK: #dbg_declare(ptr %b, !{{[0-9]+}}, !DIExpression(DW_OP_plus_uconst, 4),
; CHECK: #dbg_declare(ptr %c, !{{[0-9]+}}, !DIExpression(DW_OP_constu, 4, DW_OP_plus, DW_OP_deref),
; CHECK: !DISubprogram(name: "kernel",
define void @kernel(ptr %a, ptr %b, ptr %c) !dbg !3 {
    #dbg_declare(ptr %a, !4, !DIExpression(DW_OP_constu, 0, DW_OP_swap, DW_OP_xderef), !7)
    #dbg_declare(ptr %b, !5,
                 !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef, DW_OP_plus_uconst, 4), !7)
    #dbg_declare(ptr %c, !6, !DIExpression(DW_OP_constu, 4, DW_OP_plus, DW_OP_deref), !7)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "kernel.cl", directory: "")
!3 = distinct !DISubprogram(name: "kernel", linkageName: "__clang_ocl_kern_imp_kernel", unit: !1,
                            type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "a", scope: !3)
!5 = !DILocalVariable(name: "b", scope: !3)
!6 = !DILocalVariable(name: "c", scope: !3)
!7 = !DILocation(line: 1, scope: !3)
