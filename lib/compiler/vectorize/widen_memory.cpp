// Emits each load and store as its AccessKind says. An inactive lane never touches memory that
// anyone else can see.
#include "compiler/analysis/access.h"
#include "compiler/ir/chunk.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/target.h"
#include "compiler/target/transpose.h"
#include "compiler/vectorize/lane_addresses.h"
#include "compiler/vectorize/wideners.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

class AccessWidener {
public:
  AccessWidener(LaneValues& lanes, Instruction& access)
      : lanes_(lanes), builder_(lanes.builder), access_(access),
        pointer_(getLoadStorePointerOperand(&access)), shape_(lanes.shapes.shapeOf(pointer_)),
        type_(getLoadStoreType(&access)), count_(elementCount(type_)),
        elementBytes_(access.getDataLayout().getTypeStoreSize(type_->getScalarType())),
        alignment_(commonAlignment(getLoadStoreAlignment(&access), elementBytes_)),
        kinds_(Access::of(access, lanes.shapes, lanes.target).value()) {}

  Value* load() {
    return emit([&](AccessKind kind) { return loadAs(kind); });
  }

  void store(Value* value) {
    emit([&](AccessKind kind) { return storeAs(kind, value), nullptr; });
  }

  /// Whether this store and `other` write a work-item's own element and its partner's, under a
  /// mask.
  bool exchangesWith(const AccessWidener& other) const {
    auto isOwnAndPartners = [&](const AccessWidener& own, const AccessWidener& partner) {
      return own.kinds_.kind == AccessKind::Contiguous && !own.isButterfly() &&
             partner.isButterfly();
    };
    return lanes_.mask && !access_.isVolatile() && !other.access_.isVolatile() &&
           hasMaskedAccess() && type_ == other.type_ &&
           pointer_->getType() == other.pointer_->getType() &&
           (isOwnAndPartners(*this, other) || isOwnAndPartners(other, *this));
  }

  /// Does this store and then `next`. Partners in one vector fill each other's gaps, so that one
  /// store does for both, often without a mask.
  void exchange(AccessWidener& next) {
    const bool isOwn = !isButterfly();
    Value* own = isOwn ? pointer_ : next.pointer_;
    const Butterfly pairs = emitButterfly(lanes_, isOwn ? next.pointer_ : pointer_);
    Value* meets = builder_.CreateICmpEQ(pairs.run, lanes_.baseOf(own));
    const std::array values{access_.getOperand(0), next.access_.getOperand(0)};
    lanes_.choose(
        both(builder_, both(builder_, lanes_.guardOf(own), pairs.isAligned), meets),
        [&] {
          std::array vectors{lanes_.vectorOf(values[0]), lanes_.vectorOf(values[1])};
          std::array masks{mask(), mask()};
          for (Value** partners : {&vectors[isOwn], &masks[isOwn]})
            *partners = pairs.permute(lanes_, *partners);
          return storeRun(builder_.CreateSelect(masks[1], vectors[1], vectors[0]), pairs.run,
                          builder_.CreateOr(masks[0], masks[1]), /*merged=*/true),
                 nullptr;
        },
        [&] { return store(values[0]), next.store(values[1]), nullptr; });
  }

private:
  /// Emits the access's kind, and another behind a test of its guesses.
  Value* emit(function_ref<Value*(AccessKind)> as) {
    if (kinds_.kind == kinds_.otherwise)
      return as(kinds_.kind);
    return lanes_.choose(
        lanes_.guardOf(pointer_), [&] { return as(kinds_.kind); },
        [&] { return as(kinds_.otherwise); });
  }

  Value* loadAs(AccessKind kind) {
    switch (kind) {
    case AccessKind::Uniform:
      return lanes_.broadcast(loadScalar(lanes_.baseOf(pointer_)));
    case AccessKind::Contiguous:
      return loadRun(lanes_.baseOf(pointer_), std::identity());
    case AccessKind::Reversed:
      return loadRun(lanes_.affineLane(pointer_, lane(lanes_.width - 1)),
                     [&](Value* vector) { return reversed(vector); });
    case AccessKind::Gapped:
      return lanes_.mask ? loadAs(kinds_.otherwise) : loadWithGaps();
    case AccessKind::UnknownStride:
      return lanes_.choose(
          isContiguous(), [&] { return loadAs(AccessKind::Contiguous); },
          [&] { return loadStrided(); });
    case AccessKind::Strided:
      return loadStrided();
    case AccessKind::Butterfly:
      return isButterfly() ? loadButterfly() : gather();
    case AccessKind::Table:
      return lookUpInRegisters(lanes_, cast<LoadInst>(access_));
    case AccessKind::Scattered:
      return gather();
    case AccessKind::Serial:
      return runLaneByLane();
    }
    llvm_unreachable("no such kind");
  }

  void storeAs(AccessKind kind, Value* value) {
    switch (kind) {
    case AccessKind::Uniform:
      return storeScalar(lanes_.laneOf(value, lastActiveLane()), lanes_.baseOf(pointer_));
    case AccessKind::Contiguous:
      return storeRun(lanes_.vectorOf(value), lanes_.baseOf(pointer_), mask());
    case AccessKind::Reversed:
      return storeRun(reversed(lanes_.vectorOf(value)),
                      lanes_.affineLane(pointer_, lane(lanes_.width - 1)), reversed(mask()));
    case AccessKind::UnknownStride:
      lanes_.choose(
          isContiguous(), [&] { return storeAs(AccessKind::Contiguous, value), nullptr; },
          [&] { return storeStrided(value); });
      return;
    case AccessKind::Strided:
      storeStrided(value);
      return;
    case AccessKind::Butterfly:
      return isButterfly() ? storeButterfly(value) : scatter(value);
    case AccessKind::Scattered:
      return scatter(value);
    case AccessKind::Serial:
      runLaneByLane();
      return;
    case AccessKind::Gapped:
    case AccessKind::Table:
      break;
    }
    llvm_unreachable("only loads are of this kind");
  }

  Value* runLaneByLane() {
    lanes_.remark(access_, access_.isAtomic() ? "atomic access runs lane by lane"
                                              : "access of an unusual type runs lane by lane");
    return replicate(lanes_, access_);
  }

  void remark(const Twine& how, const Twine& why) const {
    if (!shape_.guessed)
      lanes_.remark(access_, how + ": " + why);
  }

  int64_t laneBytes() const { return count_ * elementBytes_; }
  Type* vectorType(unsigned count) const {
    return FixedVectorType::get(type_->getScalarType(), count);
  }
  Value* lane(unsigned index) const { return builder_.getInt32(index); }
  Value* mask() const { return lanes_.mask ? lanes_.vectorOf(lanes_.mask) : nullptr; }
  bool hasMaskedAccess() const { return lanes_.target.hasMaskedAccess(elementBytes_); }

  /// Local memory belongs to this thread and has margins, so inactive lanes may read it and write
  /// back what they read. That beats a masked access, which can't be forwarded from a store.
  bool mayOverhang() const {
    return pointer_->getType()->getPointerAddressSpace() == LocalSpace &&
           laneBytes() * lanes_.width <= static_cast<int64_t>(scratchMargin);
  }

  Value* reversed(Value* vector) const {
    if (!vector)
      return nullptr;
    const unsigned count = elementCount(vector->getType()) / lanes_.width;
    SmallVector<int> indices;
    for (const unsigned index : reverse(seq(lanes_.width)))
      append_range(indices, createSequentialMask(index * count, count, 0));
    return builder_.CreateShuffleVector(vector, indices);
  }

  Value* isContiguous() {
    return builder_.CreateICmpEQ(lanes_.strideOf(pointer_), builder_.getInt64(laneBytes()));
  }

  Value* loadScalar(Value* address) {
    return builder_.CreateAlignedLoad(type_, address, getLoadStoreAlignment(&access_),
                                      access_.isVolatile());
  }

  /// Emits `whole` if all lanes are active, and else runs the access lane by lane.
  Value* ifAllActive(function_ref<Value*()> whole) {
    if (!lanes_.mask)
      return whole();
    return lanes_.choose(lanes_.all(lanes_.mask), whole,
                         [&] { return replicate(lanes_, access_); });
  }

  /// `inLaneOrder` is a permutation that is its own inverse.
  Value* loadRun(Value* address, function_ref<Value*(Value*)> inLaneOrder) {
    Type* type = vectorType(count_ * lanes_.width);
    auto loadWhole = [&] {
      return inLaneOrder(
          builder_.CreateAlignedLoad(type, address, alignment_, access_.isVolatile()));
    };
    if (mayOverhang())
      return loadWhole();
    if (!lanes_.mask || !hasMaskedAccess())
      return ifAllActive(loadWhole);
    return inLaneOrder(builder_.CreateMaskedLoad(type, address, alignment_,
                                                 lanes_.spread(inLaneOrder(mask()), count_),
                                                 Constant::getNullValue(type)));
  }

  bool keepsStride() const {
    return lanes_.keepsStrides && !lanes_.mask && !access_.isVolatile() &&
           !type_->isPtrOrPtrVectorTy() && isPowerOf2_64(laneBytes()) && laneBytes() <= 8;
  }

  /// Loads, or stores `vector`, with a lane's elements as one.
  Value* accessStrided(Value* vector) {
    Type* type = widenType(count_ == 1 ? type_ : builder_.getIntNTy(8 * laneBytes()), lanes_.width);
    SmallVector<Value*> arguments{lanes_.baseOf(pointer_), lanes_.strideOf(pointer_),
                                  builder_.getAllOnesMask(ElementCount::getFixed(lanes_.width)),
                                  lane(lanes_.width)};
    if (vector)
      arguments.insert(arguments.begin(), builder_.CreateBitCast(vector, type));
    Value* result =
        vector ? builder_.CreateIntrinsic(builder_.getVoidTy(),
                                          Intrinsic::experimental_vp_strided_store, arguments)
               : builder_.CreateIntrinsic(type, Intrinsic::experimental_vp_strided_load, arguments);
    return vector ? nullptr : builder_.CreateBitCast(result, widenType(type_, lanes_.width));
  }

  Value* loadStrided() {
    if (keepsStride())
      return accessStrided(nullptr);
    remark("strided load", "neighbouring work-items read addresses far apart");
    return lanes_.mask ? loadAs(kinds_.otherwise) : loadLanes(affineAddresses());
  }

  /// The gaps lie between addresses that lanes read. The two halves overlap, to end at the last
  /// one.
  Value* loadWithGaps() {
    const int64_t step = shape_.stride.value() / elementBytes_;
    const unsigned half = step * lanes_.width / 2;
    const unsigned overlap = step - count_;
    Value* low = builder_.CreateAlignedLoad(vectorType(half), lanes_.baseOf(pointer_), alignment_);
    Value* high = builder_.CreateAlignedLoad(vectorType(half),
                                             builder_.CreateConstGEP1_32(type_->getScalarType(),
                                                                         lanes_.baseOf(pointer_),
                                                                         half - overlap),
                                             alignment_);
    SmallVector<int> indices;
    for (unsigned first = 0; first < 2 * half; first += step)
      append_range(indices, createSequentialMask(first + (first < half ? 0 : overlap), count_, 0));
    return builder_.CreateShuffleVector(low, high, indices);
  }

  SmallVector<Value*> affineAddresses() {
    return map_to_vector(seq(lanes_.width),
                         [&](unsigned index) { return lanes_.affineLane(pointer_, lane(index)); });
  }

  Value* loadLanes(ArrayRef<Value*> addresses) {
    const SmallVector<Value*> values =
        map_to_vector(addresses, [&](Value* address) { return loadScalar(address); });
    if (type_->isVectorTy())
      return concatenate(builder_, values);
    Value* result = PoisonValue::get(vectorType(lanes_.width));
    for (const auto [index, value] : enumerate(values))
      result = builder_.CreateInsertElement(result, value, index);
    return result;
  }

  /// Compact code has no room for a second way.
  bool isButterfly() const { return kinds_.otherwise == AccessKind::Butterfly && !lanes_.compact; }

  bool isRarelyScattered() const {
    return shape_.guessed && (lanes_.mask || !lanes_.doubtsGuesses);
  }

  Value* loadButterfly() {
    const Butterfly pairs = emitButterfly(lanes_, pointer_);
    return lanes_.choose(
        pairs.isAligned,
        [&] {
          return loadRun(pairs.run, [&](Value* vector) { return pairs.permute(lanes_, vector); });
        },
        [&] { return gather(); });
  }

  Value* gather() {
    if (shape_.kind != Shape::Affine)
      remark("gather", "the address is not a linear function of the work-item's id");
    const bool rare = lanes_.mask || isRarelyScattered();
    if (count_ == 1 && lanes_.target.prefersGather(elementBytes_, rare)) {
      Type* type = vectorType(lanes_.width);
      Value* addresses = addressVector(lanes_, pointer_);
      return builder_.CreateMaskedGather(type, addresses, alignment_, mask(),
                                         Constant::getNullValue(type));
    }
    return isRarelyScattered() && count_ == 1
               ? replicate(lanes_, access_)
               : loadLanes(laneAddresses(lanes_, pointer_, /*redirect=*/lanes_.mask != nullptr));
  }

  void storeScalar(Value* value, Value* address) {
    builder_.CreateAlignedStore(value, address, getLoadStoreAlignment(&access_),
                                access_.isVolatile());
  }

  Value* storeStrided(Value* value) {
    if (keepsStride())
      return accessStrided(lanes_.vectorOf(value));
    remark("strided store", "neighbouring work-items write addresses that are not neighbours");
    return ifAllActive([&] { return storeLanes(value, affineAddresses()); });
  }

  Value* lastActiveLane() {
    if (!lanes_.mask)
      return lane(lanes_.width - 1);
    Value* after =
        builder_.CreateBinaryIntrinsic(Intrinsic::ctlz, lanes_.bitsOf(mask()), builder_.getTrue());
    return builder_.CreateSub(lane(lanes_.width - 1),
                              builder_.CreateZExtOrTrunc(after, builder_.getInt32Ty()));
  }

  /// `active` is the mask in the order of the addresses. It covers more if `merged`.
  void storeRun(Value* vector, Value* address, Value* active, bool merged = false) {
    auto isFull = [&](Value* lanes) {
      return merged ? builder_.CreateIsNull(builder_.CreateNot(lanes_.bitsOf(lanes)))
                    : lanes_.all(lanes_.mask);
    };
    auto storeWhole = [&]() -> Value* {
      builder_.CreateAlignedStore(vector, address, alignment_, access_.isVolatile());
      return nullptr;
    };
    if (active && mayOverhang()) {
      setMark(
          *builder_.CreateMaskedStore(vector, address, alignment_, lanes_.spread(active, count_)),
          Mark::Overhang);
      return;
    }
    if (!active || !hasMaskedAccess()) {
      ifAllActive(storeWhole);
      return;
    }
    lanes_.choose(
        lanes_.target.abilities().hasFastMaskedStore || lanes_.compact ? builder_.getFalse()
                                                                       : isFull(active),
        storeWhole, [&]() -> Value* {
          builder_.CreateMaskedStore(vector, address, alignment_, lanes_.spread(active, count_));
          return nullptr;
        });
  }

  Value* storeLanes(Value* value, ArrayRef<Value*> addresses) {
    for (const auto [index, address] : enumerate(addresses))
      storeScalar(lanes_.laneOf(value, lane(index)), address);
    return nullptr;
  }

  void storeButterfly(Value* value) {
    const Butterfly pairs = emitButterfly(lanes_, pointer_);
    lanes_.choose(
        pairs.isAligned,
        [&] {
          Value* vector = pairs.permute(lanes_, lanes_.vectorOf(value));
          return storeRun(vector, pairs.run, pairs.permute(lanes_, mask())), nullptr;
        },
        [&] { return scatter(value), nullptr; });
  }

  void scatter(Value* value) {
    if (shape_.kind != Shape::Affine)
      remark("scatter", "the address is not a linear function of the work-item's id");
    if (isRarelyScattered())
      replicate(lanes_, access_);
    else
      ifAllActive([&] { return storeLanes(value, laneAddresses(lanes_, pointer_)); });
  }

  LaneValues& lanes_;
  IRBuilderBase& builder_;
  Instruction& access_;
  Value* pointer_;
  Shape shape_;
  Type* type_;
  unsigned count_;
  int64_t elementBytes_;
  Align alignment_;
  Access kinds_;
};

} // namespace

Value* widenLoad(LaneValues& lanes, LoadInst& load) {
  return load.use_empty() ? nullptr : AccessWidener(lanes, load).load();
}

void widenStore(LaneValues& lanes, StoreInst& store) {
  AccessWidener widener(lanes, store);
  if (StoreInst* first = std::exchange(lanes.heldStore, nullptr))
    return AccessWidener(lanes, *first).exchange(widener);
  const auto rest = make_range(std::next(store.getIterator()), store.getParent()->end());
  const auto next =
      find_if(rest, [](const Instruction& later) { return later.mayReadOrWriteMemory(); });
  if (next != rest.end() && isa<StoreInst>(*next) && widener.exchangesWith({lanes, *next}))
    lanes.heldStore = &store;
  else
    widener.store(store.getValueOperand());
}

} // namespace lanewise::compiler
