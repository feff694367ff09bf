#include "python/torch/nodes.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "python/interruptible.h"
#include "python/torch/roles.h"
#include "python/torch/stand_ins.h"
#include "stored/ahead.h"
#include "stored/binaries.h"
#include "stored/documents.h"
#include "stored/envelope.h"
#include "stored/rehearsal.h"
#include "stored/resolved_launch.h"

namespace cukiln::python {
namespace {

using detail::Operand;
using StandIns = std::vector<StandIn>;

/// Calls `use` with the arguments that these inputs give the node's kernel.
template <typename Use>
auto with_arguments(const detail::RecordedLaunch& recorded, const StandIns& reads,
                    std::size_t size_count, const StandIns& writes, Use use) {
  std::vector<TensorView> views;
  for (const auto* tensors : {&reads, &writes}) {
    for (const StandIn& tensor : *tensors) views.push_back(tensor.view());
  }
  // A compiler may choose strides later, so those are checked only when the node runs.
  detail::RecordedLaunch any_strides{.kernel = recorded.kernel, .plan = recorded.plan};
  for (Operand& operand : any_strides.plan.arguments) {
    operand.strides.reset();
    operand.assumed_strides.clear();
  }
  for (detail::WrittenView& view : any_strides.plan.views) view.forget_layout();
  const std::vector<std::int64_t> sizes(size_count);
  detail::ResolvedLaunch resolved(any_strides, {.sizes = sizes,
                                                .writes = std::span(views).subspan(reads.size()),
                                                .reads = std::span(views).first(reads.size())});
  return use(resolved.arguments());
}

/// Adds where the operand's tensors are among a node's writes, which its reads follow.
void add_positions(const Operand& operand, std::size_t writes,
                   std::vector<std::size_t>& positions) {
  if (operand.kind == Operand::Kind::kWrite) positions.push_back(operand.index);
  if (operand.kind == Operand::Kind::kRead) positions.push_back(writes + operand.index);
  if (operand.kind != Operand::Kind::kTuple) return;
  for (const Operand& item : operand.items) add_positions(item, writes, positions);
}

/// Those of each argument.
using Positions = std::vector<std::vector<std::size_t>>;

/// Checks a node's tensors against its recipe.
std::pair<Roles, Positions> check_node(std::string_view recipe, const StandIns& reads,
                                       std::size_t size_count, const StandIns& writes) {
  const nb::gil_scoped_release others_run;
  const detail::RecordedLaunch& recorded = detail::find_launch(recipe);
  const detail::KernelState& state = recorded.kernel.state();
  Positions positions;
  for (const Operand& operand : recorded.plan.arguments)
    add_positions(operand, writes.size(), positions.emplace_back());
  const auto roles_of = [&](std::span<const Argument> arguments) {
    return Roles(rehearse(state, arguments, device_to_rehearse(state, arguments)).signature,
                 arguments, detail::Writes::kDeclared);
  };
  return {with_arguments(recorded, reads, size_count, writes, roles_of), positions};
}

/// The node's recipe once it has one more read, and the archive for that.
std::pair<std::string, nb::bytes> embed_node(std::string_view recipe, const StandIns& reads,
                                             std::size_t size_count, const StandIns& writes,
                                             const std::vector<std::string>& architectures) {
  const detail::RecordedLaunch& recorded = detail::find_launch(recipe);
  const std::string archive = interruptibly([&] {
    // As another process will read it, so that this builds just what that one asks for.
    const detail::RecipeParts parts = detail::unseal(recipe);
    const Kernel kernel = detail::read_kernel(detail::read_module(parts.module), parts.kernel);
    const std::vector<detail::Target> targets = detail::targets_named(architectures);
    with_arguments(recorded, reads, size_count, writes, [&](std::span<const Argument> arguments) {
      build_ahead(kernel.state(), arguments, targets);
    });
    return detail::write_archive(entries_for(*kernel.state().module(), targets, false));
  });
  const detail::Carrier carrier{reads.size(), std::string(detail::Archive(archive).checksum())};
  return {with_binaries(recorded, carrier).recipe, nb::bytes(archive.data(), archive.size())};
}

}  // namespace

void add_node_functions(nb::module_& native) {
  native.def("check_node", check_node);
  native.def("embed_node", embed_node);
}

}  // namespace cukiln::python
