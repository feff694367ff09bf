#include <nanobind/stl/string.h>

#include <map>
#include <span>

#include "cukiln/error.h"
#include "python/torch/host/instances.h"
#include "python/torch/host/values.h"
#include "support/text.h"

namespace cukiln::python {
namespace {

using abi::Kind;

/// One of PyTorch's dtypes, layouts, memory formats or devices. They are kept for good.
nb::object constant(const char* maker, Kind kind, long code, int index = 0) {
  static auto& known = *new std::map<std::tuple<Kind, long, int>, nb::handle>;
  const auto found = known.find({kind, code, index});
  if (found != known.end()) return nb::borrow(found->second);
  nb::object made = kind == Kind::kDevice ? host_hooks().attr(maker)(code, index)
                                          : host_hooks().attr(maker)(code);
  known.emplace(std::tuple(kind, code, index), made.inc_ref());
  return made;
}

template <typename Item, typename Make>
nb::object list_of(const abi::Value& value, Make make) {
  nb::list list;
  for (const Item& item :
       std::span(static_cast<const Item*>(value.items), static_cast<std::size_t>(value.count)))
    list.append(make(item));
  return list;
}

nb::object tensor_object(abi::Tensor* tensor) {
  return tensor != nullptr ? tensor_of(tensor).object : nb::none();
}

nb::object checked(PyObject* made) {
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

}  // namespace

nb::object object_of(const abi::Value& value, abi::Host& host) {
  const auto same = [](auto item) { return item; };
  const auto values = [&] {
    return list_of<abi::Value>(value,
                               [&](const abi::Value& item) { return object_of(item, host); });
  };
  switch (value.kind) {
    case Kind::kNone: return nb::none();
    case Kind::kBool: return nb::bool_(value.integer != 0);
    case Kind::kInteger: return nb::int_(value.integer);
    case Kind::kUnsigned: return nb::int_(static_cast<unsigned long>(value.integer));
    case Kind::kReal: return nb::float_(value.real);
    case Kind::kComplex: return checked(PyComplex_FromDoubles(value.real, value.imaginary));
    case Kind::kTensor: return tensor_object(value.tensor);
    case Kind::kDType: return constant("dtype_with", value.kind, value.integer);
    case Kind::kLayout: return constant("layout_with", value.kind, value.integer);
    case Kind::kMemoryFormat: return constant("memory_format_with", value.kind, value.integer);
    case Kind::kDevice: {
      const abi::Device device = host.takes_cpu_for_cuda && value.device.type == abi::kCuda
                                     ? abi::Device{abi::kCpu, -1}
                                     : value.device;
      return constant("device_with", value.kind, device.type, device.index);
    }
    case Kind::kEllipsis: return nb::borrow(Py_Ellipsis);
    case Kind::kText:
      return checked(
          PyUnicode_DecodeUTF8(static_cast<const char*>(value.items), value.count, nullptr));
    case Kind::kIntegers: return list_of<long>(value, same);
    case Kind::kReals: return list_of<double>(value, same);
    case Kind::kBools: return list_of<bool>(value, same);
    case Kind::kTensors: return list_of<abi::Tensor*>(value, tensor_object);
    case Kind::kList: return values();
    case Kind::kTuple: return nb::tuple(values());
    case Kind::kSlice: return nb::handle(reinterpret_cast<PyObject*>(&PySlice_Type))(*values());
    case Kind::kObject: return nb::borrow(static_cast<PyObject*>(const_cast<void*>(value.items)));
    case Kind::kInstance:
      return object_of_instance(*static_cast<const abi::Instance*>(value.items),
                                static_cast<PythonLibrary&>(host));
    default: throw Error("host code passed a value of no known kind");
  }
}

std::string name_of(const abi::Type& type) {
  std::vector<std::string> items;
  for (const abi::Type* const* item = type.items; item != nullptr && *item != nullptr; ++item)
    items.push_back(name_of(**item));
  switch (type.kind) {
    case Kind::kBool: return "bool";
    case Kind::kInteger:
    case Kind::kUnsigned: return "int";
    case Kind::kReal: return "float";
    case Kind::kScalar: return "Number";
    case Kind::kTensor: return "torch.Tensor";
    case Kind::kDType: return "torch.dtype";
    case Kind::kDevice: return "torch.device";
    case Kind::kText: return "str";
    case Kind::kIntegers: return "list[int]";
    case Kind::kList: return detail::concat("list[", items.at(0), ']');
    case Kind::kTuple: return detail::concat("tuple[", detail::join(items), ']');
    case Kind::kOptional: return items.at(0) + " | None";
    case Kind::kObject: return "object";
    case Kind::kGenerator: return "torch.Generator";
    case Kind::kInstance: return type.bound != nullptr ? name_of(*type.bound) : "object";
    default: return "None";
  }
}

}  // namespace cukiln::python
