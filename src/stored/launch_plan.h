#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cukiln/argument.h"

namespace cukiln::detail {

/// A pointer into a tensor's memory, which CuPy-style code passed in the tensor's place.
struct Address {
  /// The dtype that the tensor must have.
  DType dtype = DType::kUInt8;
  /// In bytes, from the tensor's first element.
  std::int64_t offset = 0;
  /// The kernel gets `count` of these.
  DType element = DType::kUInt8;
  std::int64_t count = 0;
};

/// Where a recorded launch gets one value from: the recipe itself, or an input of its operator.
struct Operand {
  enum class Kind : std::uint8_t { kNone, kNumber, kBytes, kTuple, kSize, kExtent, kRead, kWrite };

  Kind kind = Kind::kNone;
  Number number;
  std::string bytes;
  /// Of a tuple: each a number, a size, an extent, or a read that holds a number. Of an extent: the
  /// read or write that it measures.
  std::vector<Operand> items;
  /// Among the operator's sizes, reads or writes.
  std::size_t index = 0;
  /// Of a size: the node holds its negative.
  bool negated = false;
  /// Of an extent. With none it is the number of elements.
  std::optional<std::size_t> dimension;
  /// A size or an extent is divided by this, and rounded up.
  std::int64_t divisor = 1;
  /// The strides that a trace baked into other arguments, and that this tensor must therefore have.
  std::optional<std::vector<std::int64_t>> strides;
  /// The same for its shape.
  std::optional<std::vector<std::int64_t>> shape;
  std::optional<Address> address;
  /// The strides that an exported program took this tensor to have, each a number or a size. Empty
  /// where they do not matter.
  std::vector<Operand> assumed_strides;
};

/// A written view whose node gets its base, as PyTorch's compilers rebuild some views wrongly.
/// Each operand is a number or a size.
struct WrittenView {
  std::size_t slot = 0;
  /// The slot that holds the base. No two hold one, as Inductor may copy each by itself.
  std::size_t base = 0;
  DType dtype = DType::kUInt8;
  /// In bytes, from the base's first element.
  Operand offset;
  std::vector<Operand> shape;
  std::vector<Operand> strides;
  /// The base must have these for the rest to hold.
  std::vector<Operand> base_strides;

  /// Makes it contiguous from the start of any base, for a check before strides are chosen.
  void forget_layout() {
    offset = {.kind = Operand::Kind::kNumber, .number = 0};
    strides.clear();
    base_strides.clear();
  }
};

/// The tensor that holds the archive of a node's binaries.
struct Carrier {
  /// Its place among the reads.
  std::size_t read = 0;
  /// The archive's.
  std::string checksum;
};

/// How a graph node's inputs become a launch.
struct LaunchPlan {
  /// The grid's three sizes, the block's three, and the bytes of shared memory.
  std::array<Operand, 7> geometry;
  /// The grid counts threads, not blocks.
  bool over = false;
  std::vector<Operand> arguments;
  std::vector<WrittenView> views;
  std::optional<Carrier> binaries;
};

}  // namespace cukiln::detail
