// Shapes in a chunk whose ids are not bound yet.
#pragma once

#include "compiler/analysis/shape_analysis.h"

namespace lanewise::compiler {

/// Whether the kernel asks for a work-item's id in `dimension`.
bool readsId(llvm::Function& function, unsigned dimension);

/// The shapes that values would have with lanes along `dimension`.
ShapeAnalysis shapesAlong(llvm::Function& function, unsigned dimension, unsigned width);

} // namespace lanewise::compiler
