#include "python/torch/host/function.h"

#include <nanobind/stl/string.h>

#include "cukiln/error.h"
#include "python/arguments.h"
#include "support/scratch.h"
#include "support/text.h"

namespace cukiln::python {
namespace {

using detail::concat;

struct HostFunction {
  std::shared_ptr<PythonLibrary> library;
  std::string name;
  std::span<const HostOverload> overloads;
  std::string doc;
  PyMethodDef definition{};
};

/// A vectorcall's arguments.
struct Given {
  std::span<PyObject* const> positional;
  std::span<PyObject* const> names;

  PyObject* named(const std::string& name) const {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (!name.empty() && PyUnicode_CompareWithASCIIString(names[index], name.c_str()) == 0)
        return positional.data()[positional.size() + index];
    }
    return nullptr;
  }
};

std::string signature_of(const HostOverload& overload) {
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < overload.names.size(); ++index) {
    parts.push_back(
        concat(overload.names[index].empty() ? concat("arg", index) : overload.names[index], ": ",
               name_of(*overload.function.types[index]),
               overload.parameters[index].emit_default != nullptr ? " = ..." : ""));
  }
  return concat('(', detail::join(parts), ") -> ", name_of(*overload.function.result));
}

/// Nothing if the arguments do not fit.
nb::object try_overload(PythonLibrary& library, PythonLibrary::Call& call,
                        const HostOverload& overload, const Given& given, bool converts) {
  const std::size_t count = overload.parameters.size();
  if (given.positional.size() > count) return {};
  std::vector<nb::object> defaults;
  ValueReader reader(library, ValueReader::From::kCaller);
  detail::Scratch<abi::Value, 16> values(count);
  std::size_t names_used = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const abi::Parameter& parameter = overload.parameters[index];
    PyObject* object = index < given.positional.size() ? given.positional[index]
                                                       : given.named(overload.names[index]);
    if (object != nullptr && index >= given.positional.size()) ++names_used;
    if (object == nullptr && parameter.emit_default != nullptr)
      object = defaults.emplace_back(call.default_of(parameter)).ptr();
    if (object == nullptr || !reader.read(object, *overload.function.types[index],
                                          converts && parameter.converts, values.span()[index]))
      return {};
  }
  return names_used == given.names.size() ? call.invoke(overload.function, values.data(), reader)
                                          : nb::object();
}

[[noreturn]] void refuse(const HostFunction& function, const Given& given) {
  std::vector<std::string> expected;
  for (const HostOverload& overload : function.overloads)
    expected.push_back(function.name + signature_of(overload));
  std::vector<std::string> got;
  for (std::size_t index = 0; index < given.positional.size() + given.names.size(); ++index) {
    const std::size_t named = index - given.positional.size();
    const nb::handle object = given.positional.data()[index];
    got.push_back(concat(named < given.names.size()
                             ? nb::cast<std::string>(nb::handle(given.names[named])) + '='
                             : "",
                         nb::cast<std::string>(host_hooks().attr("describe")(object))));
  }
  throw nb::type_error(
      detail::explain(function.name + "(): incompatible function arguments",
                      detail::join(expected, "\n        or: "), concat('(', detail::join(got), ')'),
                      "pass one argument of each type; an int must fit its C++ type")
          .c_str());
}

nb::object dispatch(const HostFunction& function, const Given& given) {
  PythonLibrary::Call call(*function.library);
  for (const bool converts : {false, true}) {
    if (!converts && function.overloads.size() == 1) continue;
    for (const HostOverload& overload : function.overloads) {
      if (nb::object result = try_overload(*function.library, call, overload, given, converts);
          result.is_valid())
        return result;
    }
  }
  refuse(function, given);
}

PyObject* call_function(PyObject* self, PyObject* const* objects, Py_ssize_t count,
                        PyObject* names) {
  try {
    const Given given{{objects, static_cast<std::size_t>(count)},
                      names != nullptr ? objects_of(nb::borrow<nb::tuple>(names)) : Objects()};
    return dispatch(*static_cast<HostFunction*>(PyCapsule_GetPointer(self, nullptr)), given)
        .release()
        .ptr();
  } catch (const nb::builtin_exception& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  } catch (const std::exception&) {
    raise_current_exception();
  }
  return nullptr;
}

}  // namespace

nb::object make_host_function(std::shared_ptr<PythonLibrary> library, std::string_view name) {
  const auto found = std::ranges::find_if(library->functions,
                                          [&](const auto& each) { return each.first == name; });
  if (found == library->functions.end())
    throw Error(concat("the host code has no function '", name, '\''));
  const std::span<const HostOverload> overloads = found->second;
  // What stands before a blank is for cukiln's own Python.
  name.remove_prefix(name.rfind(' ') + 1);
  auto* function = new HostFunction{std::move(library), std::string(name), overloads};
  const nb::capsule owner(function,
                          [](void* each) noexcept { delete static_cast<HostFunction*>(each); });
  for (const HostOverload& overload : overloads.first(name.starts_with('@') ? 0 : overloads.size()))
    function->doc += concat(name, signature_of(overload),
                            overload.doc.empty() ? "\n" : concat("\n\n", overload.doc, '\n'));
  function->definition = {function->name.c_str(),
                          reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(call_function)),
                          METH_FASTCALL | METH_KEYWORDS, function->doc.c_str()};
  PyObject* made = PyCFunction_NewEx(&function->definition, owner.ptr(), nullptr);
  if (made == nullptr) throw nb::python_error();
  return nb::steal(made);
}

}  // namespace cukiln::python
