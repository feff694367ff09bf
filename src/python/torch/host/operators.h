#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "python/torch/host/values.h"

namespace cukiln::python {

/// What host code calls on tensors, by its name: an `aten` overload, or a helper of
/// `_torch/host/helpers.py`.
class HostOperator {
 public:
  HostOperator(const abi::Operator& op, const abi::Host& host, bool is_dry);

  /// Python's ways to take over a function do not apply to C++, so `is_overridden` turns them off.
  nb::object call(std::span<const abi::Value> arguments, abi::Host& host, bool is_overridden);
  /// The same, for arguments that host code has emitted as a tuple.
  nb::object call(nb::handle arguments, bool is_overridden) const;

  /// The indices of the arguments that it writes.
  const std::vector<std::size_t>& written();

  /// Its result has memory that nothing has written.
  bool allocates() const { return allocates_; }
  bool sets_stream() const { return sets_stream_; }

 private:
  std::string name_;
  nb::object function_;
  std::optional<std::vector<std::size_t>> written_;
  /// One of `torch`'s own functions that does the same in less time, if it gets no keyword that is
  /// None. Most have none.
  nb::object quick_;
  std::vector<nb::str> keywords_;
  /// By the bits of the keywords that are passed.
  std::map<std::uint64_t, nb::tuple> keyword_tuples_;
  bool allocates_ = false;
  bool sets_stream_ = false;
};

}  // namespace cukiln::python
