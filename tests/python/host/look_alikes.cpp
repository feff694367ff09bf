// Built against cukiln's headers and against PyTorch's. Each case must give the same from both.

using torch::Tensor;
using namespace torch::indexing;
using Tensors = std::vector<Tensor>;
using Numbers = std::vector<int64_t>;

#define CASE(name, ...) m.def(#name, [](Tensor x, Tensor y) { return __VA_ARGS__; })
#define STEPS(name, ...) m.def(#name, [](Tensor x, Tensor y) { __VA_ARGS__ })

static int wide(int a, int b) { return a * 10 + b; }
static void throws(int kind) {
  if (kind == 0) throw std::invalid_argument("invalid");
  if (kind == 1) throw std::out_of_range("range");
  if (kind == 2) throw std::overflow_error("overflow");
  if (kind == 3) throw std::logic_error("logic");
  TORCH_CHECK_VALUE(kind != 4, "value ", kind)
  TORCH_CHECK_TYPE(kind != 5, "type ", 1.5f, ' ', true, ' ', 1e-9, ' ', size_t(7));
  TORCH_CHECK_INDEX(kind != 6, std::string("index"));
  TORCH_CHECK_NOT_IMPLEMENTED(kind != 7, "not yet");
  AT_ERROR("the last: ", kind);
}

static void metadata(py::module& m) {
  CASE(sizes,
       std::make_tuple(x.sizes().vec(), x.strides().vec(), x.dim(), x.numel(), x.storage_offset()));
  CASE(last_size, std::make_pair(x.size(-1), x.stride(0)));
  CASE(far_size, x.size(5));
  CASE(flags, std::vector<bool>{
                  x.is_contiguous(), x.is_cuda(), x.is_cpu(), x.defined(), x.requires_grad(),
                  x.is_floating_point(), x.is_complex(), x.is_signed(), x.is_leaf(), x.is_same(x),
                  x.is_same(y), x.is_contiguous(at::MemoryFormat::ChannelsLast),
                  x.sizes() == y.sizes(), x.dtype() == torch::kFloat32, x.dtype() == y.dtype(),
                  x.device() == y.device(), x.type().is_cuda(), x.data_ptr() == nullptr});
  CASE(bytes, Numbers{x.element_size(), int64_t(x.nbytes()), x.get_device(), x.device().index()});
  CASE(words, c10::str(x.sizes(), ' ', x.scalar_type(), ' ', x.dtype(), ' ', x.device(), ' ',
                       x.device().type()));
  CASE(dtype_and_device, std::make_tuple(x.scalar_type(), x.device()));
  STEPS(undefined, Tensor none;
        return std::make_tuple(none, none.defined(), none.numel(), none.dim(), none.is_cuda()););
  STEPS(streamed, std::ostringstream out;
        out << x.sizes() << x.scalar_type() << x.device() << x.dtype(); return out.str(););
  CASE(wrong_pointer, x.data_ptr<int16_t>() != nullptr);
  STEPS(resized, Tensor first = x.clone();
        Tensor second = first.contiguous(at::MemoryFormat::Preserve);
        first.resize_({3, 7}).zero_().unsqueeze_(0);
        return std::make_tuple(first.sizes().vec(), first.numel(), first););
}

static void factories(py::module& m) {
  CASE(zeros, Tensors{torch::zeros({2, 3}), torch::zeros({2}, x.options()),
                      torch::zeros(4, torch::kInt32), at::zeros(x.sizes(), x.type()),
                      torch::zeros({}, x.device()), torch::ones({2}, x.dtype()),
                      torch::zeros_like(x), torch::ones_like(x, torch::kDouble),
                      torch::zeros_like(x, {}, at::MemoryFormat::Contiguous),
                      torch::zeros_like(x, LEGACY_CONTIGUOUS_MEMORY_FORMAT), x.new_zeros({2, 1}),
                      torch::empty_like(x).zero_(),
                      torch::empty({3, 2}, x.options().dtype(torch::kInt64)).zero_()});
  CASE(full, Tensors{torch::full({2}, 3), torch::full({2}, 2.5), torch::full({2}, true),
                     torch::full_like(x, 1), torch::full({2}, 7, x.options())});
  CASE(ranges, Tensors{torch::arange(5), torch::arange(1, 4), torch::arange(0, 1, 0.25),
                       torch::linspace(0, 1, 3), torch::eye(2), torch::randint(1, {3}),
                       torch::randperm(1)});
  CASE(options,
       Tensors{
           torch::zeros({1}, torch::dtype(torch::kHalf).device(x.device())),
           torch::zeros({1}, torch::dtype<double>()),
           torch::zeros(
               {1},
               torch::TensorOptions().dtype(x.dtype()).device(torch::kCPU).layout(torch::kStrided)),
           torch::zeros({1}, torch::device(torch::Device("cpu"))),
           torch::ones({1}, torch::requires_grad()),
           torch::zeros_like(x, torch::dtype(torch::kFloat).requires_grad(true))});
  CASE(literals,
       Tensors{torch::tensor({1, 2}), torch::tensor({1.5f, 2.f}), torch::tensor({1.5, 2.0}),
               torch::tensor(3), torch::tensor({true, false}), torch::tensor({{1, 2}, {3, 4}}),
               torch::tensor(Numbers{4, 5}), torch::tensor(std::vector<int>{4, 5}),
               torch::tensor(x.sizes()), torch::tensor({1, 2}, x.options()),
               torch::tensor(std::vector<double>{0.1}), torch::tensor({int16_t(1)}),
               torch::tensor({uint8_t(1)}), torch::tensor({0.1}, torch::kDouble)});
  STEPS(blob, float numbers[] = {1, 2, 3, 4, 5, 6}; return Tensors{
      torch::from_blob(numbers, {2, 3}).clone(), torch::from_blob(numbers, {2, 2}, {1, 3}).clone(),
      torch::from_blob(numbers, {2}, torch::kInt32).clone()};);
}

static void operators(py::module& m) {
  CASE(sums, Tensors{x + y, x * y, x + 1, 2 * x, x * 2.5, 1.5 + x, x / y, x / 2});
  CASE(differences, Tensors{x - y, x - 1, -x, 1 - x, 1.5 - x});
  CASE(scalar_over, 2 / x);
  CASE(remainders, Tensors{x % 3, 7 % (x * 0 + 2)});
  CASE(bits, Tensors{x & y, x | 1, 3 ^ x, ~x});
  CASE(comparisons, Tensors{x < y, x <= 0, 0 < x, 1 >= x, x == y, x != 1, x > 0.5});
  STEPS(updates, Tensor z = x.clone(); z += y; z *= 2; z -= 1; return z;);
  STEPS(update_divides, Tensor z = x.clone(); z /= 2; return z;);
  CASE(reductions, Tensors{x.sum(), x.sum(0), x.sum({0}, true), torch::sum(x, {-1}),
                           x.sum(torch::kDouble), x.amax({0}), x.max(), x.cumsum(0)});
  CASE(means, Tensors{x.mean(), x.mean(0), torch::mean(x, {0}, true)});
  CASE(variances, Tensors{x.var(), x.var(0), x.var(false), x.var({0}, false, true), x.std(0, true),
                          torch::var(x, 0, true), x.std(0), torch::std(x, 0),
                          std::get<0>(at::var_mean(x, 0)), std::get<0>(at::std_mean(x, 0))});
  CASE(norms, Tensors{x.norm(), x.norm(1), x.norm(2, {0}, true)});
  CASE(largest, x.max(0));
  CASE(sorted, torch::sort(x, -1, true));
  CASE(joined, Tensors{torch::cat({x, y}), torch::stack({x, y}, -1), torch::cat(Tensors{x, x}, 0)});
  CASE(pieces, x.chunk(2, -1));
  CASE(chosen, Tensors{torch::where(x > 0, x, y), torch::where(x > 0, 1, 0.5), x.clamp(0, 1),
                       x.clamp(c10::nullopt, 1), torch::relu(x)});
  CASE(products, Tensors{torch::matmul(x, y.transpose(-1, -2)),
                         torch::einsum("...i,...i->...", {x, y}), x.pow(2), torch::pow(2, x)});
  CASE(rounded, torch::div(x, 2, "floor"));
  CASE(activations, Tensors{torch::gelu(x), torch::gelu(x, "tanh"), torch::softmax(x, -1),
                            at::leaky_relu(x), at::mse_loss(x, y)});
  CASE(convolved, Tensors{torch::conv2d(x, y), torch::conv2d(x, y, {}, 1, 1), at::max_pool2d(x, 2),
                          at::avg_pool2d(x, {2, 2}, {1, 1})});
  CASE(normalized, torch::layer_norm(x, {x.size(-1)}));
  STEPS(into, Tensor out = torch::empty({0}, x.options()); torch::add_out(out, x, y, 2);
        return std::make_pair(out, out.sizes().vec()););
  CASE(converted, Tensors{x.to(torch::kDouble), x.to(y.dtype()), x.to(torch::kCPU), x.to(y),
                          x.to(y.options()), x.toType(torch::kInt), x.to(x.device(), torch::kHalf),
                          x.cpu(), x.type_as(y), x.detach(), x.data()});
  CASE(views, Tensors{x.reshape({-1}), x.flatten(), x.unsqueeze(0), x.transpose(0, -1),
                      x.contiguous(), x.narrow(0, 0, 1), x.select(-1, 0), x.slice(0, 1),
                      x.expand_as(y), x.unsqueeze(0).squeeze(), x.clone()});
  CASE(viewed, x.view({-1}));
  CASE(same_values, std::make_pair(torch::equal(x, y), torch::allclose(x, x)));
  STEPS(seeded, torch::manual_seed(5); at::globalContext().alertNotDeterministic("mine");
        return torch::rand({3}););
  STEPS(checked_arguments, at::TensorArg a{x, "x", 1}, b{y, "y", 2};
        at::checkAllSameType("mine", {a, b}); at::checkAllContiguous("mine", {a, b});
        at::checkSameSize("mine", a, b); at::checkDim("mine", a, 2);
        at::checkScalarType("mine", b, at::kFloat); return 1;);
  STEPS(without_grad, torch::NoGradGuard guard; return x * 2;);
}

static void elements(py::module& m) {
  CASE(subscripts, Tensors{x[0], x[-1], x[torch::tensor(1)]});
  CASE(indexed, Tensors{x.index({0}), x.index({Slice(), None}), x.index({"...", Slice(1, None, 2)}),
                        x.index({Ellipsis, -1}), x.index({x > 0}), x.index({true}),
                        x.index({torch::tensor({1, 0}, torch::device(x.device()))})});
  STEPS(assigned, Tensor z = x.detach().clone(); z[0] = 5; z[1] = y[0];
        z.index_put_({Slice(None, 1)}, 3); z.index_put_({-1}, y[1]); return z;);
  STEPS(rebound, Tensor z = x; z = y; return std::make_pair(x, z););
  CASE(items, std::make_tuple(x.flatten()[0].item<float>(), x.flatten()[0].item<int>(),
                              x.flatten()[0].item<bool>(), x.sum().item().toDouble()));
  CASE(item_of_many, x.item<float>());
  CASE(item_too_large, torch::tensor(300).item<int8_t>());
  CASE(item_wraps, torch::tensor(-1).item<uint8_t>());
  CASE(item_of_nan, torch::tensor(NAN).item<int>());
  CASE(item_of_half, float(torch::tensor(0.1).item<at::Half>()));
  STEPS(accessed, TORCH_CHECK(x.numel() > 0, "empty"); Tensor z = x.cpu();
        auto a = z.accessor<float, 2>(); return a[1][2] + a.size(0) + a.stride(1););
  STEPS(dispatched, TORCH_CHECK(x.numel() > 0, "empty"); return AT_DISPATCH_ALL_TYPES_AND2(
            at::kHalf, at::ScalarType::BFloat16, x.scalar_type(), "mine", [&] {
              return std::make_pair(
                  int64_t(sizeof(scalar_t)),
                  double(x.cpu().contiguous().data_ptr<scalar_t>()[0] * scalar_t(3)));
            }););
  STEPS(dispatched_floats,
        return AT_DISPATCH_FLOATING_TYPES(
            x.scalar_type(), "floats", ([&] { return sizeof(at::acc_type<scalar_t, false>); })););
  STEPS(caught, try { x.view({1234}); } catch (const c10::Error&) { return 1; } return 0;);
  STEPS(in_parallel, Numbers squares(1000); at::parallel_for(0, 1000, 7,
                                                             [&](int64_t a, int64_t b) {
                                                               for (auto i : c10::irange(a, b))
                                                                 squares[i] = i * i;
                                                             });
        return squares;);
  CASE(mathematics, std::vector<double>{abs(-0.5), std::abs(-0.25f), sqrt(2.f), std::pow(2, 0.5),
                                        double(std::max({1, 3, 2})), M_PI});
}

static void helpers(py::module& m) {
  CASE(layouts, std::make_pair(x.suggest_memory_format() == at::MemoryFormat::ChannelsLast,
                               x.is_non_overlapping_and_dense()));
  CASE(old_lists, x.reshape(at::IntList({1, x.numel()})));
  CASE(old_types, torch::ones({2}, torch::CPU(x.scalar_type())));
  CASE(unpacked_options, at::full({2}, 7, x.scalar_type(), std::nullopt, x.device(), std::nullopt));
  STEPS(assigned_dtype, auto dtype = x.dtype(); dtype = y.scalar_type(); return x.to(dtype););
  CASE(kinds,
       std::make_tuple(c10::isReducedFloatingType(x.scalar_type()),
                       c10::toRealValueType(at::kComplexFloat),
                       c10::DeviceTypeName(x.device().type()), c10::DeviceTypeName(at::kCPU, true),
                       int(x.options().device_index()), x.options().has_layout()));
  STEPS(small_vectors, at::DimVector sizes(x.sizes()); sizes.push_back(2);
        return std::make_tuple(x.new_ones(sizes), c10::multiply_integers(sizes),
                               c10::sum_integers(x.sizes()), at::divup(7, 2)););
  CASE(wrapped, Numbers{c10::maybe_wrap_dim(-1, x.dim()), c10::maybe_wrap_dim(1, x.dim())});
  CASE(index_math, std::vector<bool>{at::native::canUse32BitIndexMath(x),
                                     at::native::canUse32BitIndexMath(x, 13),
                                     at::native::canUse32BitIndexMath(y, 20)});
  STEPS(compared, TORCH_CHECK_EQ(x.dim(), 2) << "mine"; TORCH_CHECK_LE(x.numel(), y.numel());
        return 1;);
  STEPS(logged, int count = 0; LOG_IF(INFO, x.dim() == 2) << ++count; LOG(INFO) << ++count;
        return std::make_pair(count, FLAGS_caffe2_log_level););
  STEPS(versioned, Tensor own = x.detach().clone().to(at::kFloat).requires_grad_() * 1;
        torch::autograd::increment_version(own); return own;);
  STEPS(checked_sizes, at::TensorArg a{x, "x", 1}, b{y, "y", 2}; at::checkDimRange("mine", a, 1, 3);
        at::checkSize("mine", a, {3, 4}); at::checkSize("mine", b, 1, 4);
        at::checkNumel("mine", b, 12); at::checkAllSameNumel("mine", {a, b});
        at::checkSameDim("mine", a, b); at::checkAllDefined("mine", {a, b});
        at::checkScalarTypes("mine", a, {at::kFloat, at::kInt});
        at::checkDeviceType("mine", {x, y}, x.device().type());
        at::checkLayout("mine", x, at::kStrided); at::check_dim_size(x, 2, 0, 3); return 1;);
}

static void passing(py::module& m) {
  m.def("an_int", [](int value) { return value; });
  m.def("a_byte", [](uint8_t value) { return value; });
  m.def("a_size", [](size_t value) { return value; });
  m.def("a_float", [](float value) { return value; });
  m.def("a_bool", [](bool value) { return value; });
  m.def("a_string", [](const std::string& value) { return value + "!"; });
  m.def("a_c_string", [](const char* value) { return value; });
  m.def("a_list", [](std::vector<int> value) { return value; });
  m.def("an_array_ref", [](at::IntArrayRef value) { return value.vec(); });
  m.def("a_pair", [](std::pair<int, double> value) { return value; });
  m.def("an_array", [](std::array<int, 2> value) { return value; });
  m.def("an_optional", [](c10::optional<int> value) { return value; });
  m.def("a_tensor", [](Tensor& value) { return value; });
  m.def("an_optional_tensor", [](const std::optional<Tensor>& value) { return value; });
  m.def("a_dtype", [](at::ScalarType value) { return value; });
  m.def("a_device", [](at::Device value) { return value; });
  m.def("an_overload", [](double) { return "real"; });
  m.def("an_overload", [](int) { return "integer"; });
  m.def("an_overload", [](Tensor) { return "tensor"; });
  m.def("named", &wide, "doc", py::arg("a"), py::arg("b") = 7);
  m.def("throws", throws);
  m.def("throws_wrapped", torch::wrap_pybind_function(throws));
  m.attr("ANSWER") = 42;
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  metadata(m);
  factories(m);
  operators(m);
  elements(m);
  helpers(m);
  passing(m);
}
