#pragma once

#include <forward_list>
#include <string>
#include <vector>

#include "python/torch/host/tensors.h"

namespace cukiln::python {

/// The Python object for a value that host code passes or returns.
nb::object object_of(const abi::Value& value, abi::Host& host);

/// "Sequence[torch.Tensor]"
std::string name_of(const abi::Type& type);

/// Makes values of Python's objects, by pybind11's rules. They point into this, and into the
/// objects.
class ValueReader {
 public:
  /// An operator's result gives a dtype by its code, and an undefined tensor as None.
  enum class From : bool { kCaller, kOperator };

  ValueReader(const abi::Host& host, From from) : host_(host), from_(from) {}
  ~ValueReader();
  ValueReader(const ValueReader&) = delete;
  ValueReader& operator=(const ValueReader&) = delete;

  /// Returns whether the object fits. Unless it `converts`, an int is no float, and so on.
  bool read(nb::handle object, const abi::Type& type, bool converts, abi::Value& value);

  /// Whether it has seen a tensor of a class that may take over PyTorch's functions.
  bool has_subclass() const { return has_subclass_; }

  template <typename Action>
  void for_tensors(Action action) const {
    for (const HostTensor* each = newest_; each != nullptr; each = each->older) action(*each);
  }

 private:
  bool read_tensor(nb::handle object, abi::Value& value);
  bool read_items(nb::handle object, const abi::Type& type, bool converts, abi::Value& value);
  bool read_integers(nb::handle object, abi::Value& value);

  const abi::Host& host_;
  From from_;
  bool has_subclass_ = false;
  HostTensor* newest_ = nullptr;
  std::forward_list<std::vector<abi::Value>> lists_;
  std::forward_list<std::vector<long>> integers_;
  std::vector<nb::object> holders_;
};

}  // namespace cukiln::python
