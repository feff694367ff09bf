#include "python/torch/host/operators.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "support/scratch.h"
#include "support/text.h"

namespace cukiln::python {
namespace {

/// The references of a vectorcall's arguments.
class Stack {
 public:
  explicit Stack(std::size_t room) : objects_(room) {}
  ~Stack() {
    for (PyObject* object : objects_.span().first(count_)) Py_DECREF(object);
  }
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;

  void push(nb::object object) { objects_.span()[count_++] = object.release().ptr(); }
  PyObject** data() { return objects_.data(); }

 private:
  detail::Scratch<PyObject*, 16> objects_;
  std::size_t count_ = 0;
};

}  // namespace

HostOperator::HostOperator(const abi::Operator& op, const abi::Host& host, bool is_dry)
    : name_(op.name),
      function_(host_hooks().attr("find")(op.name, host.takes_cpu_for_cuda, is_dry)),
      quick_(host_hooks().attr("QUICK").attr("get")(op.name)),
      allocates_(detail::matches_any(op.name, {"aten::empty*", "aten::new_empty*"})),
      sets_stream_(std::string_view(op.name) == "set_stream") {
  for (const std::string_view keyword : detail::split(op.keywords))
    keywords_.push_back(
        nb::steal<nb::str>(PyUnicode_InternFromString(std::string(keyword).c_str())));
}

const std::vector<std::size_t>& HostOperator::written() {
  if (!written_)
    written_ = nb::cast<std::vector<std::size_t>>(host_hooks().attr("written_by")(name_));
  return *written_;
}

nb::object HostOperator::call(nb::handle arguments, bool is_overridden) const {
  return is_overridden ? host_hooks().attr("call_plainly")(function_, *arguments)
                       : function_(*arguments);
}

nb::object HostOperator::call(std::span<const abi::Value> arguments, abi::Host& host,
                              bool is_overridden) {
  const bool is_quick = !quick_.is_none();
  const nb::object& function = is_quick ? quick_ : function_;
  const std::size_t positional = arguments.size() - keywords_.size();
  Stack stack(arguments.size() + 1);
  if (is_overridden) stack.push(function);
  std::uint64_t passed = 0;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (index >= positional && is_quick && arguments[index].kind == abi::Kind::kNone) continue;
    if (index >= positional) passed |= std::uint64_t{1} << (index - positional);
    stack.push(object_of(arguments[index], host));
  }
  auto names = keyword_tuples_.find(passed);
  if (names == keyword_tuples_.end()) {
    nb::list list;
    for (std::size_t index = 0; index < keywords_.size(); ++index) {
      if ((passed >> index & 1) != 0) list.append(keywords_[index]);
    }
    names = keyword_tuples_.emplace(passed, nb::tuple(list)).first;
  }
  const nb::object callee = is_overridden ? nb::getattr(host_hooks(), "call_plainly") : function;
  PyObject* result =
      PyObject_Vectorcall(callee.ptr(), stack.data(), positional + (is_overridden ? 1 : 0),
                          passed != 0 ? names->second.ptr() : nullptr);
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace cukiln::python
