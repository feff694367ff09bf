// Built against cukiln's headers and against PyTorch's, with a namespace in the place of SPACE.

using torch::Tensor;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

namespace {

int alive = 0;

struct Counter : torch::CustomClassHolder {
  explicit Counter(int step) : step(step) { ++alive; }
  Counter(const Counter& other) : step(other.step), total(other.total), label(other.label) {
    ++alive;
  }
  Counter(Counter&& other) noexcept
      : step(other.step), total(other.total), label(std::move(other.label)) {
    ++alive;
  }
  Counter& operator=(const Counter&) = default;
  ~Counter() { --alive; }

  int add(int times) { return total += times * step; }
  Tensor scaled(const Tensor& x) const { return x * total; }
  const std::string& name() const noexcept { return label; }
  void rename(std::string text) { label = std::move(text); }

  int step;
  int total = 0;
  std::string label;
};

enum class Mode { kSum, kMax = 5 };
enum Side { kLeft = -1, kRight = 1 };

struct Options {
  Mode mode = Mode::kSum;
};

int half_of(int value) { return value / 2; }
double half_of(double value) { return value / 2; }

struct Product : torch::autograd::Function<Product> {
  static variable_list forward(AutogradContext* ctx, const Tensor& x, double scale,
                               const std::optional<Tensor>& y) {
    ctx->save_for_backward({x, y.value_or(Tensor())});
    ctx->saved_data["scale"] = scale;
    ctx->saved_data["shape"] = x.sizes();
    Tensor signs = x.sign();
    ctx->mark_non_differentiable({signs});
    return {y ? x * scale * *y : x * scale, signs};
  }

  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    const variable_list saved = ctx->get_saved_variables();
    const Tensor scaled = (gradients[0] * ctx->saved_data["scale"].toDouble())
                              .view(ctx->saved_data["shape"].toIntList().vec());
    if (!saved[1].defined()) return {scaled, Tensor(), Tensor()};
    return {ctx->needs_input_grad(0) ? scaled * saved[1] : Tensor(), Tensor(),
            ctx->needs_input_grad(1) ? scaled * saved[0] : Tensor()};
  }
};

struct Doubled : torch::autograd::Function<Doubled> {
  static Tensor forward(AutogradContext* ctx, Tensor x) {
    ctx->mark_dirty({x.mul_(2)});
    return x;
  }
  static variable_list backward(AutogradContext*, variable_list gradients) {
    return {gradients[0] * 2};
  }
};

Tensor cube(const Tensor& x) {
  static auto op =
      c10::Dispatcher::singleton().findSchemaOrThrow("SPACE::cube", "").typed<decltype(cube)>();
  return op.call(x);
}

struct Cube : torch::autograd::Function<Cube> {
  static Tensor forward(AutogradContext* ctx, const Tensor& x) {
    at::AutoDispatchBelowADInplaceOrView below;
    ctx->save_for_backward({x});
    return cube(x);
  }
  static variable_list backward(AutogradContext* ctx, const variable_list& gradients) {
    return {3 * ctx->get_saved_variables()[0].square() * gradients[0]};
  }
};

Tensor cube_in_float(const Tensor& x) {
  c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::DispatchKey::AutocastCPU);
  return cube(at::autocast::cached_cast(at::kFloat, x, c10::DeviceType::CPU));
}

std::tuple<Tensor, int64_t> inferred(const Tensor& x, const std::optional<Tensor>& y, int64_t a,
                                     double b, bool c, std::string text, at::IntArrayRef numbers,
                                     at::TensorList more, const at::Scalar& d) {
  return {x * d + (c && !y ? more[1] * (a * b) : x),
          text.size() + numbers.size() + more.size() + a};
}

Tensor shift(const Tensor& x, double by, at::ScalarType dtype) {
  TORCH_CHECK(x.is_floating_point(), "only floats");
  return (x + by).to(dtype);
}

void nothing(Tensor&) {}
std::vector<Tensor> old(Tensor x) { return {x, -x}; }

auto registry = torch::RegisterOperators().op("SPACE::old", &old);

}  // namespace

TORCH_LIBRARY(SPACE, m) {
  m.def("inferred", inferred);
  m.def("nothing", &nothing);
  m.def("shift(Tensor x, float by=1, *, ScalarType dtype=double) -> Tensor");
  m.def("shift.tensor(Tensor x, Tensor by) -> Tensor",
        [](const Tensor& x, const Tensor& by) { return x + by; });
  m.impl("shift", torch::kCPU, &shift);
  m.def("gpu_only(Tensor x) -> Tensor");
}

TORCH_LIBRARY_FRAGMENT(SPACE, m) {
  m.def(TORCH_SELECTIVE_SCHEMA("SPACE::cube(Tensor x) -> Tensor"));
  m.def("fill_(Tensor(a!) x) -> Tensor(a!)");
  m.impl("fill_",
         torch::dispatch(c10::DispatchKey::CPU, [](Tensor& x) -> Tensor& { return x.fill_(7); }));
}

TORCH_LIBRARY_IMPL(SPACE, CPU, m) {
  m.impl(TORCH_SELECTIVE_NAME("SPACE::cube"), [](const Tensor& x) { return x.detach().pow(3); });
}
TORCH_LIBRARY_IMPL(SPACE, CUDA, m) {
  m.impl("gpu_only", [](const Tensor& x) { return x.clone(); });
}
TORCH_LIBRARY_IMPL(SPACE, Meta, m) {
  m.impl("shift", [](const Tensor& x, double, at::ScalarType) { return x.unsqueeze(1); });
}
TORCH_LIBRARY_IMPL(SPACE, Autograd, m) {
  m.impl("cube", [](const Tensor& x) { return Cube::apply(x); });
}
TORCH_LIBRARY_IMPL(SPACE, AutocastCPU, m) { m.impl("cube", TORCH_FN(cube_in_float)); }

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  py::class_<Counter, std::shared_ptr<Counter>>(m, "Counter", "Counts.")
      .def(py::init<int>(), py::arg("step"))
      .def(py::init([](const std::string& text) { return new Counter(std::stoi(text)); }))
      .def("add", &Counter::add, py::arg("times") = 1)
      .def("scaled", &Counter::scaled)
      .def("__len__", [](const Counter& self) { return self.total; })
      .def(
          "__eq__", [](const Counter& a, const Counter& b) { return a.step == b.step; },
          py::is_operator())
      .def_static("limit", [] { return 99; })
      .def_readwrite("step", &Counter::step)
      .def_readonly("total", &Counter::total)
      .def_property("label", &Counter::name, &Counter::rename)
      .def_property_readonly("twice", [](const Counter& self) { return 2 * self.total; });
  py::enum_<Mode>(m, "Mode").value("Sum", Mode::kSum).value("Max", Mode::kMax);
  py::enum_<Side>(m, "Side").value("kLeft", kLeft).value("kRight", kRight).export_values();
  py::class_<Options>(m, "Options").def(py::init<>()).def_readwrite("mode", &Options::mode);

  m.attr("HALF") = py::float_(0.5f);
  m.attr("MOST") = py::int_(UINT_MAX);
  m.def("alive", [] { return alive; });
  m.def("made", [](int step) { return Counter(step); });
  m.def("by_value", [](Counter counter) { return counter.add(1); });
  m.def("by_reference", [](Counter& counter) { counter.add(1); });
  m.def("by_pointer",
        [](const Counter* counter) { return counter != nullptr ? counter->total : -1; });
  m.def("by_shared", [](const std::shared_ptr<Counter>& counter) { return counter->total; });
  m.def("several", [](const std::vector<Counter>& all) {
    return std::vector<Counter>(all.rbegin(), all.rend());
  });
  m.def(
      "other", [](Mode mode) { return mode == Mode::kSum ? Mode::kMax : Mode::kSum; },
      py::arg("mode") = Mode::kMax);

  py::module inner = m.def_submodule("inner");
  inner.def("whole", py::overload_cast<int>(&half_of))
      .def("real", py::overload_cast<double>(&half_of));
  inner.attr("VERSION") = 2;

  m.def("product", [](Tensor x, double scale, std::optional<Tensor> y) {
    return Product::apply(x, scale, y);
  });
  m.def("kept", [](const Tensor& x, int64_t whole, double real, std::optional<double> maybe) {
    const c10::IValue kept = std::make_tuple(x, whole, real, maybe, std::make_tuple(true),
                                             x.scalar_type(), x.sizes().vec(), std::string("text"));
    const auto [y, narrow, single, again, inner, dtype, sizes, text] =
        kept.to<std::tuple<Tensor, int16_t, float, std::optional<double>, std::tuple<bool>,
                           at::ScalarType, std::vector<int64_t>, std::string>>();
    return std::make_tuple(y, narrow, single, again, kept.isTuple() && std::get<0>(inner),
                           dtype == x.scalar_type(), sizes, text);
  });
  m.def("kept_as", [](int way) {
    const c10::IValue kept = std::make_tuple(1, 2);
    if (way == 0) return std::get<0>(kept.to<std::tuple<int>>());
    if (way == 1) return std::get<0>(kept.to<std::tuple<int, double>>());
    return way == 2 ? kept.to<int>() : std::get<1>(kept.to<std::tuple<int, int>>());
  });
  m.def("cast_each_way", [](const std::vector<Tensor>& all) {
    const auto cast = [](const auto& value) {
      return at::autocast::cached_cast(at::kFloat, value, c10::DeviceType::CPU);
    };
    return std::make_tuple(cast(at::TensorList(all)), cast(all), cast(std::optional(all[0])),
                           cast(all[0][0]), cast(std::optional<Tensor>()), cast(7));
  });
  m.def("doubled_", [](Tensor x) { return Doubled::apply(x); });
  m.def("noise",
        [](std::optional<at::Generator> generator) { return torch::rand({3}, generator); });
}
