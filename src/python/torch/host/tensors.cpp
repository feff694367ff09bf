#include "python/torch/host/tensors.h"

#include <nanobind/stl/vector.h>

#include <atomic>

#include "cukiln/error.h"
#include "python/tensor_library.h"
#include "python/torch/state.h"
#include "signature/layout.h"
#include "support/dtype.h"
#include "support/text.h"
#include "torch/stable_abi.h"

namespace cukiln::python {
namespace {

nb::handle hooks_module;

int code_of(DType dtype) {
  static const auto codes = [] {
    std::array<int, detail::kDTypeCount> all{};
    all.fill(-1);
    const auto& known = detail::stable_abi().dtypes;
    for (std::size_t code = 0; code < known.size(); ++code) {
      if (const std::optional<DType>& each = known[code])
        all.at(static_cast<std::size_t>(*each)) = static_cast<int>(code);
    }
    return all;
  }();
  return codes[static_cast<std::size_t>(dtype)];
}

}  // namespace

nb::handle host_hooks() { return hooks_module; }
void connect_host_hooks(nb::handle module) { hooks_module = module.inc_ref(); }

HostTensor::HostTensor(nb::handle tensor, const abi::Host& host)
    : abi::Tensor{.references = 1}, object(nb::borrow(tensor)) {
  refresh(host);
}

void HostTensor::refresh(const abi::Host& host) {
  TensorView view;
  if (tensor_library->read_ordinary(object.ptr(), view) &&
      view.strides.size() == view.sizes.size() && code_of(view.dtype) >= 0) {
    view_ = view;
    sizes = view.sizes.data();
    strides = view.sizes.empty() ? &rank : view.strides.data();
    rank = static_cast<long>(view.sizes.size());
    elements = static_cast<long>(detail::element_count(view));
    data = elements != 0 ? view.data : nullptr;
    dtype = code_of(view.dtype);
    layout = 0;
    device = view.device.type == DeviceType::kCuda ? abi::Device{abi::kCuda, view.device.index}
                                                   : abi::Device{abi::kCpu, -1};
    is_contiguous = detail::is_contiguous(view);
  } else {
    ask_python();
  }
  if (host.takes_cpu_for_cuda && device.type == abi::kCpu) device = {abi::kCuda, 0};
  epoch = host.epoch;
}

void HostTensor::ask_python() {
  const nb::object facts = hooks_module.attr("facts_of")(object);
  const auto get = [&](const char* name) { return nb::cast<int>(facts.attr(name)); };
  view_.reset();
  // Host code may hold on to the sizes, so they keep their place.
  const auto lengths = nb::cast<std::vector<std::int64_t>>(facts.attr("lengths"));
  lengths_.reserve(std::max<std::size_t>(lengths.size(), 1));
  lengths_.assign(lengths.begin(), lengths.end());
  rank = get("rank");
  layout = get("layout");
  sizes = lengths_.data();
  strides = layout == 0 ? sizes + rank : nullptr;
  elements = nb::cast<long>(facts.attr("elements"));
  data = nullptr;
  dtype = get("dtype");
  device = {get("device_type"), get("device_index")};
  is_contiguous = nb::cast<bool>(facts.attr("is_contiguous"));
}

const TensorView& HostTensor::memory() {
  if (view_) return *view_;
  TensorReading reading = tensor_library->read(object.ptr());
  if (!reading.view || (reading.view->data == nullptr && elements != 0)) {
    if (is_watched()) {
      throw ArgumentError(detail::explain(
          "host code cannot take a tensor's address", "a tensor with memory",
          "one that is being transformed, or is traced where cukiln cannot follow",
          "launch the kernel from Python, or wrap the call in a torch.library.custom_op"));
    }
    throw ArgumentError(
        detail::explain("host code cannot take a tensor's address", "a tensor with memory",
                        reading.view ? "one whose storage was freed or never made" : reading.got,
                        reading.view ? "allocate it first" : reading.fix));
  }
  holder_ = std::move(reading.holder);
  data = elements != 0 ? reading.view->data : nullptr;
  return view_.emplace(*reading.view);
}

void release(HostTensor* tensor) {
  if (std::atomic_ref(tensor->references).fetch_sub(1, std::memory_order_acq_rel) == 1)
    delete tensor;
}

}  // namespace cukiln::python
