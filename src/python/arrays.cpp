#include "python/arrays.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include "backend/cuda/gpu.h"
#include "python/exchange.h"
#include "python/numbers.h"
#include "support/text.h"

namespace cukiln::python {
namespace {

using detail::concat;

// The layout and the codes below are those of DLPack 1.

constexpr int kCpu = 1;
constexpr int kCuda = 2;
constexpr int kPinned = 3;
constexpr int kManaged = 13;
constexpr std::uint64_t kReadOnly = 1;

struct VersionedTensor {
  std::uint32_t major;
  std::uint32_t minor;
  void* owner;
  void* release;
  std::uint64_t flags;
  ExchangedTensor tensor;
};

/// From the format of a buffer, as the `struct` module spells it.
std::optional<DType> dtype_of(std::string_view format, std::size_t size) {
  if (format.starts_with('=') || format.starts_with('<')) format.remove_prefix(1);
  const char* kind = format == "?"                                          ? "bool"
                     : detail::is_one_of(format, {"b", "h", "i", "l", "q"}) ? "int"
                     : detail::is_one_of(format, {"B", "H", "I", "L", "Q"}) ? "uint"
                     : detail::is_one_of(format, {"e", "f", "d"})           ? "float"
                     : detail::is_one_of(format, {"Zf", "Zd"})              ? "complex"
                                                                            : "";
  return dtype_named(format == "?" ? kind : kind + std::to_string(8 * size));
}

/// As `__dlpack__` takes it: 1 for the default stream, and -1 to order nothing.
std::intptr_t stream_to_order_with(int gpu) {
  void* stream = current_stream(gpu);
  if (stream == nullptr) return 1;
  // An event from outside would break the capture.
  return detail::cuda::Gpu::at(gpu).is_capturing(stream) ? -1
                                                         : reinterpret_cast<std::intptr_t>(stream);
}

nb::object export_capsule(nb::handle array, const nb::object& stream) {
  const nb::object method = array.attr("__dlpack__");
  try {
    return method(nb::arg("stream") = stream, nb::arg("max_version") = nb::make_tuple(1, 0));
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) throw;
    return method(nb::arg("stream") = stream);
  }
}

}  // namespace

bool is_array(PyObject* object) {
  if (is_numpy_number(object)) return false;
  if (derives_from(object, "numpy.ndarray"))
    return nb::object(nb::handle(object).attr("dtype").attr("names")).is_none();
  if (PyLong_Check(object) || derives_from(object, "numpy.generic")) return false;
  return nb::hasattr(nb::handle(object).type(), "__dlpack__");
}

std::optional<std::string> Array::read(PyObject* object) {
  view.is_foreign = true;
  return derives_from(object, "numpy.ndarray") ? read_numpy(object) : read_dlpack(object);
}

// Older NumPy gives no read-only array to DLPack.
std::optional<std::string> Array::read_numpy(PyObject* object) {
  const auto describe = [&] {
    const nb::object dtype = nb::handle(object).attr("dtype");
    return concat("a NumPy array of ", nb::str(nb::handle(dtype)).c_str());
  };
  Py_buffer buffer;
  if (PyObject_GetBuffer(object, &buffer, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return describe();
  }
  const std::optional<DType> dtype =
      dtype_of(buffer.format, static_cast<std::size_t>(buffer.itemsize));
  bool is_even = true;
  for (int dimension = 0; dtype && dimension < buffer.ndim; ++dimension) {
    sizes_.push_back(buffer.shape[dimension]);
    strides_.push_back(buffer.strides[dimension] / buffer.itemsize);
    is_even &= buffer.strides[dimension] % buffer.itemsize == 0;
  }
  view.data = buffer.buf;
  view.is_read_only = buffer.readonly != 0;
  // The memory is the array's own, which the call holds.
  PyBuffer_Release(&buffer);
  if (!dtype) return describe();
  if (!is_even) return describe() + ", whose strides are no multiples of its elements";
  view.dtype = *dtype;
  view.sizes = sizes_;
  view.strides = strides_;
  return std::nullopt;
}

std::optional<std::string> Array::read_dlpack(nb::handle object) {
  const nb::object where = object.attr("__dlpack_device__")();
  const auto type = nb::cast<int>(where[0].attr("__int__")());
  const bool is_on_gpu = type == kCuda || type == kManaged;
  if (!is_on_gpu && type != kCpu && type != kPinned)
    return describe_type(object.ptr()) + " that is neither on the CPU nor on an NVIDIA GPU";
  capsule_ = export_capsule(
      object, is_on_gpu ? nb::cast(stream_to_order_with(nb::cast<int>(where[1]))) : nb::none());
  // A capsule that keeps its name frees its tensor by itself.
  ExchangedTensor tensor{};
  if (PyCapsule_IsValid(capsule_.ptr(), "dltensor_versioned") != 0) {
    const auto* versioned =
        static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule_.ptr(), "dltensor_versioned"));
    tensor = versioned->tensor;
    view.is_read_only = (versioned->flags & kReadOnly) != 0;
  } else if (const void* plain = PyCapsule_GetPointer(capsule_.ptr(), "dltensor")) {
    tensor = *static_cast<const ExchangedTensor*>(plain);
  } else {
    throw nb::python_error();
  }
  tensor.device_type = is_on_gpu ? kCuda : kCpu;
  if (tensor.lanes != 1 || !read_exchanged(tensor, view))
    return describe_type(object.ptr()) + " of a dtype that PyTorch lacks";
  // Some releases of CuPy take a negative stride for unsigned when they divide it by this.
  const std::size_t bytes = size_of(view.dtype);
  for (const std::int64_t stride : view.strides) {
    strides_.push_back(static_cast<std::int64_t>(static_cast<std::uint64_t>(stride) * bytes) /
                       static_cast<std::int64_t>(bytes));
  }
  view.strides = strides_;

  // This tells what DLPack does not, or not in all of its versions.
  const nb::object facts =
      is_on_gpu ? nb::getattr(object, "__cuda_array_interface__", nb::none()) : nb::none();
  if (facts.is_none()) return std::nullopt;
  view.is_read_only |= PyObject_IsTrue(nb::object(facts["data"][1]).ptr()) == 1;
  const nb::object handle = facts.attr("get")("stream");
  if (!handle.is_none())
    stream = nb::cast<std::intptr_t>(handle) == 1 ? nullptr : PyLong_AsVoidPtr(handle.ptr());
  return std::nullopt;
}

}  // namespace cukiln::python
