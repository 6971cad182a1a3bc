#include "compiler/kernel_pipeline.h"

#include "compiler/finish/passes.h"
#include "compiler/ir/call_graph.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/optimizer.h"
#include "compiler/ir/report.h"
#include "compiler/ir/structure_control_flow.h"
#include "compiler/prepare/passes.h"
#include "compiler/vectorize/passes.h"
#include "compiler/workgroup/passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

enum class When {
  Always,
  Optimizing,
  /// Optimising, and not for quick code.
  Thorough,
  /// That, and the function is small enough for passes that are not linear in
  /// its size.
  Modest,
  /// Optimising, and the function is a chunk, not one that it calls.
  Chunk,
  /// The form is one lane wide.
  Scalar,
  /// The form is the fast one.
  Fast,
  /// It is, or may stand in for it.
  Busy,
  /// The form refills its lanes.
  Refilling,
  /// Stores can't hide loads from the optimiser: the form relies on buffers that don't overlap, or
  /// there are private arrays.
  Separate
};

/// What a pass needs of its input. LANEWISE_CHECK=compiler tests it.
enum class Assumes { Nothing, Structured };

struct Step {
  Stage stage;
  When when;
  /// The name of our pass or, without a function, a list of LLVM's.
  StringLiteral name;
  void (*run)(KernelState&) = nullptr;
  Assumes assumes = Assumes::Nothing;
};

#define COMBINE "instcombine<no-verify-fixpoint>"

constexpr Step steps[] = {
    {Stage::Inline, When::Optimizing, "join-element-calls", joinElementCalls},
    {Stage::Inline, When::Always, "inline-calls", inlineCalls},
    {Stage::Inline, When::Always, "copy-by-value-arguments", copyByValueArguments},

    {Stage::Check, When::Always, "check-bounds", checkBounds},

    {Stage::Scalar, When::Always, "lower-expect"},
    {Stage::Scalar, When::Always, "define-behavior", defineBehavior},
    {Stage::Scalar, When::Always, "fix-rounding", fixRounding},
    {Stage::Scalar, When::Optimizing,
     "sroa,early-cse,simplifycfg,resolve-generic," COMBINE ",sroa,"
     "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),simplifycfg"},
    {Stage::Scalar, When::Optimizing, "guide-unrolling", guideUnrolling},
    {Stage::Scalar, When::Optimizing,
     "loop(loop-deletion,loop-unroll-full),sroa,gvn<no-pre;no-load-pre>," COMBINE ",dse,adce"},
    {Stage::Scalar, When::Optimizing, "simplifycfg<hoist-common-insts>"},

    {Stage::Chunk, When::Always, "create-chunk", createChunk},
    {Stage::Chunk, When::Always, "structure-control-flow", structureControlFlow},
    {Stage::Chunk, When::Always, "yield-in-waits", yieldInWaits, Assumes::Structured},
    {Stage::Chunk, When::Optimizing, "settle-sums", settleSums, Assumes::Structured},
    {Stage::Chunk, When::Optimizing, "join-groups", joinGroups, Assumes::Structured},
    {Stage::Chunk, When::Optimizing, "separate-inductions", separateInductions,
     Assumes::Structured},

    {Stage::Separate, When::Modest, "separate-buffers", separateBuffers},
    {Stage::Separate, When::Separate,
     "loop-mssa(licm),gvn<no-pre;load-pre>,loop-simplify,loop-load-elim,dse"},
    {Stage::Separate, When::Optimizing, "structure-control-flow", structureControlFlow},
    {Stage::Separate, When::Modest, "find-tallies", findTallies},

    {Stage::Spread, When::Chunk, "outline-serial-loops", outlineSerialLoops, Assumes::Structured},
    {Stage::Spread, When::Chunk, "outline-retry-loops", outlineRetryLoops, Assumes::Structured},
    {Stage::Spread, When::Optimizing, "scalarize-vectors", scalarizeVectors},
    {Stage::Spread, When::Chunk, "structure-control-flow", structureControlFlow},

    {Stage::Bind, When::Refilling, "queue-stragglers", queueStragglers, Assumes::Structured},
    {Stage::Bind, When::Always, "bind-ids", bindIds},
    {Stage::Bind, When::Fast,
     "early-cse," COMBINE ",simplifycfg,loop(loop-unroll-full),early-cse," COMBINE},
    {Stage::Bind, When::Scalar, "place-private-memory", placePrivateMemory},

    {Stage::Vectorize, When::Always, "split-memory-operations", splitMemoryOperations},
    {Stage::Vectorize, When::Always, "lay-out-private-arrays", layOutPrivateArrays},
    {Stage::Vectorize, When::Always, "place-private-memory", placePrivateMemory},
    {Stage::Vectorize, When::Always, "instsimplify,dce"},
    {Stage::Vectorize, When::Always, "structure-control-flow", structureControlFlow},
    {Stage::Vectorize, When::Optimizing, "separate-inductions", separateInductions,
     Assumes::Structured},
    {Stage::Vectorize, When::Fast, "unroll-strided-loops", unrollStridedLoops, Assumes::Structured},
    {Stage::Vectorize, When::Optimizing, "merge-accesses", mergeAccesses, Assumes::Structured},
    {Stage::Vectorize, When::Fast, "widen-indices", widenIndices, Assumes::Structured},
    {Stage::Vectorize, When::Optimizing, "speculate", speculate, Assumes::Structured},
    {Stage::Vectorize, When::Busy, "version-all-on", versionAllOn, Assumes::Structured},
    // Versioning reorders blocks, which decides what comes after an effect.
    {Stage::Vectorize, When::Fast, "speculate", speculate, Assumes::Structured},
    {Stage::Vectorize, When::Fast, "prefetch-grid-strides", prefetchGridStrides,
     Assumes::Structured},
    {Stage::Vectorize, When::Always, "park-lanes", parkLanes, Assumes::Structured},
    {Stage::Vectorize, When::Always, "linearize", linearize, Assumes::Structured},
    {Stage::Vectorize, When::Always, "structure-control-flow", structureControlFlow},
    {Stage::Vectorize, When::Always, "widen", widen, Assumes::Structured},
    {Stage::Vectorize, When::Always, "adce,early-cse,simplifycfg"},
    {Stage::Vectorize, When::Fast, "optimize-serial-loops", optimizeSerialLoops},

    {Stage::Split, When::Always, "structure-control-flow", structureControlFlow},
    {Stage::Split, When::Always, "split-at-barriers", splitAtBarriers, Assumes::Structured},

    {Stage::Rows, When::Fast, "interleave-rows", interleaveRows},
    {Stage::Rows, When::Fast, "transpose-rows", transposeRows},

    {Stage::Within, When::Always, "simplify-local-accesses", simplifyLocalAccesses},
    {Stage::Within, When::Modest, "split-copies", splitCopies},
    {Stage::Within, When::Modest,
     "sroa,early-cse<memssa>,jump-threading,correlated-propagation,simplifycfg," COMBINE
     ",reassociate,"
     "loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate,licm,"
     "simple-loop-unswitch<nontrivial>),simplifycfg," COMBINE ","
     "loop(indvars,loop-deletion,loop-unroll-full),sroa,mldst-motion,gvn," COMBINE ","
     "jump-threading,correlated-propagation,adce,dse,loop-mssa(licm),"
     "simplifycfg<hoist-common-insts;sink-common-insts>,loop(loop-rotate),"
     "loop-vectorize,loop-load-elim," COMBINE ",simplifycfg<switch-to-lookup;no-keep-loops>,"
     "slp-vectorizer,vector-combine,loop-unroll<O3;no-runtime>,sroa<preserve-cfg>"},
    {Stage::Within, When::Modest, "cancel-reversals", cancelReversals},

    {Stage::Finish, When::Always, "simplify-local-accesses", simplifyLocalAccesses},
    {Stage::Finish, When::Optimizing, "combine-atomics", combineAtomics},
    {Stage::Finish, When::Always, "lower-root-estimates", lowerRootEstimates},
    {Stage::Finish, When::Optimizing, "sroa,early-cse,simplifycfg"},
    {Stage::Finish, When::Modest, COMBINE},
    {Stage::Finish, When::Always, "lower-vector-division", lowerVectorDivision},
    {Stage::Finish, When::Modest, "hide-divisions", hideDivisions},
    {Stage::Finish, When::Modest, "loop-mssa(licm),early-cse,simplifycfg,sink"},
    {Stage::Finish, When::Always, "guard-divisions", guardDivisions},
    {Stage::Finish, When::Optimizing, "widen-masks", widenMasks},
    {Stage::Finish, When::Optimizing, "shuffle-truncations", shuffleTruncations},
    {Stage::Finish, When::Optimizing, "adce"},
    {Stage::Finish, When::Modest, "hoist-lane-spills", hoistLaneSpills},
    {Stage::Finish, When::Thorough, "shorten-live-ranges", shortenLiveRanges},
};

bool applies(When when, const KernelState& state) {
  switch (when) {
  case When::Optimizing:
    return state.optimize;
  case When::Thorough:
    return state.optimize && !state.isQuick();
  case When::Modest:
    return applies(When::Thorough, state) &&
           state.function->getInstructionCount() < 2 * hugeFunction;
  case When::Chunk:
    return state.optimize && isChunk(*state.function);
  case When::Scalar:
    return state.form.width == 1;
  case When::Fast:
    return state.form.smallRange;
  case When::Busy:
    return state.form.smallRange || state.form.standsIn;
  case When::Refilling:
    return state.form.refills;
  case When::Separate:
    return state.form.separateBuffers ||
           (applies(When::Modest, state) && privateBytesOf(*state.function) != 0);
  default:
    return true;
  }
}

SmallVector<Function*> functionsInHand(const KernelState& state) {
  if (state.function)
    return calleesFirst(*state.function);
  return map_to_vector(state.regions.list,
                       [](const Regions::Region& each) { return each.function; });
}

void runStep(const Step& step, KernelState& state) {
  if (!step.run)
    return state.optimizer.run(*state.function, step.name);
  const Function* any = state.function ? state.function : state.regions.list.front().function;
  state.optimizer.instrument(step.name, *any->getParent(), [&] { step.run(state); });
}

/// Changes with the instructions, and with the number of marks on them.
hash_code fingerprint(const KernelState& state) {
  hash_code hash = 0;
  SmallVector<std::pair<unsigned, MDNode*>> marks;
  for (const Function* function : functionsInHand(state)) {
    hash = hash_combine(hash, StructuralHash(*function, /*DetailedHash=*/true));
    for (const Instruction& instruction : instructions(*function)) {
      instruction.getAllMetadataOtherThanDebugLoc(marks);
      hash = hash_combine(hash, instruction.isAtomic(), hash_combine_range(marks));
    }
  }
  return hash;
}

void runChecked(const Step& step, KernelState& state) {
  const bool notes = step.run && state.report;
  const hash_code before = notes ? fingerprint(state) : hash_code(0);
  runStep(step, state);
  for (const Function* function : functionsInHand(state))
    if (verifyFunction(*function, &errs()))
      report_fatal_error("the pass " + step.name + " made invalid IR");
  if (notes && fingerprint(state) != before)
    state.report->transformed(step.name);
}

} // namespace

void runStage(Stage stage, KernelState& state) {
  for (const Step& step : steps) {
    if (step.stage != stage || !applies(step.when, state))
      continue;
    if (!state.options.checkCompiler) {
      runStep(step, state);
      continue;
    }
    if (step.assumes == Assumes::Structured && !isStructured(*state.function))
      report_fatal_error("the pass " + step.name + " was given unstructured control flow");
    runChecked(step, state);
  }
}

SmallVector<StringRef> kernelTransformations() {
  SmallVector<StringRef> names;
  for (const Step& step : steps)
    if (step.run)
      if (!is_contained(names, step.name))
        names.push_back(step.name);
  return names;
}

bool runKernelPass(StringRef name, KernelState& state) {
  const Step* found =
      find_if(steps, [&](const Step& step) { return step.run && step.name == name; });
  if (found != std::end(steps))
    runChecked(*found, state);
  return found != std::end(steps);
}

} // namespace lanewise::compiler
