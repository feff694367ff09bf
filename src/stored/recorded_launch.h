#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cukiln/kernel.h"
#include "stored/launch_plan.h"

namespace cukiln::detail {

/// What a `cukiln::launch` node's recipe stands for. It lives as long as the process.
struct RecordedLaunch {
  std::string recipe;
  Kernel kernel;
  LaunchPlan plan;
  /// Whether its module has yet to get the binaries that the node carries. Null if it needs none.
  std::shared_ptr<std::atomic<bool>> lacks_binaries;

  /// Has the module take those, the first time that the node runs.
  void take_binaries(std::span<const TensorView> reads) const;
};

/// Makes the recipe for a graph node. In this process that node launches `kernel` itself.
const RecordedLaunch& record_launch(const Kernel& kernel, LaunchPlan plan, bool has_state);

/// The same launch, for a node whose write slots hold the bases of `views`.
const RecordedLaunch& with_views(const RecordedLaunch& launch, std::span<const WrittenView> views);

/// The same launch, for a node that has one more read.
const RecordedLaunch& with_binaries(const RecordedLaunch& launch, Carrier carrier);

/// The launch that `recipe` stands for, which is read only the first time. A node may hold only a
/// recipe's identity, as PyTorch copies a string for each call; the bytes of its last read are then
/// the whole.
const RecordedLaunch& find_launch(std::string_view recipe, const TensorView* last_read = nullptr);

}  // namespace cukiln::detail
