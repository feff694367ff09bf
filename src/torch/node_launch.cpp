#include "torch/node_launch.h"

#include "runtime/launch.h"
#include "stored/resolved_launch.h"
#include "torch/node_autograd.h"

namespace cukiln::detail {
namespace {

class NodeCaller : public Caller {
 public:
  NodeCaller(const LaunchPlan& plan, const NodeCall& call) : autograd_(plan, call) {}

  /// Nothing would keep a pinned tensor until the kernel has run.
  static Reach reach(Device device) { return {device}; }

  void before(const Signature& signature, std::span<const Argument> arguments) {
    rule_.before(signature, arguments);
  }

  void choose_stream(LaunchConfig& config, Device device) const {
    if (device.type == DeviceType::kCuda) {
      config.stream = stable_abi().current_stream(device.index);
    } else {
      config.cpu_threads = stable_abi().cpu_threads();
    }
  }

  void after(const Signature& signature) { rule_.after(signature); }

 private:
  NodeAutograd autograd_;
  Rule rule_{autograd_, Writes::kDeclared};
};

}  // namespace

void launch_node(const NodeCall& call) {
  const RecordedLaunch& recorded = find_launch(call.recipe, &call.views.back());
  if (recorded.plan.binaries) recorded.take_binaries(call.views.subspan(call.write_count));
  ResolvedLaunch resolved(recorded, {.sizes = call.sizes,
                                     .writes = call.views.first(call.write_count),
                                     .reads = call.views.subspan(call.write_count)});
  NodeCaller caller(recorded.plan, call);
  launch(recorded.kernel.state(), resolved.config, resolved.arguments(), caller);
}

}  // namespace cukiln::detail
