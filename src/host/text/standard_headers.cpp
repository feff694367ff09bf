#include "host/text/standard_headers.h"

#include <array>

#include "source/known_headers.h"
#include "source/preprocessor.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

struct Header {
  std::string_view name;
  /// What it declares in `std`, and what it declares outside.
  std::string_view members;
  std::string_view globals = {};
};

// A name that is missing here does not compile. But all of a name's overloads must be there, or
// `abs(0.5)` would be 0.
constexpr std::string_view kMath =
    "abs acos* asin* atan* cbrt* ceil* copysign* cos cosf cosh* erf* exp exp2* exp10* expf expm1* "
    "fabs* fdim* floor* fma* "
    "fmin* fmod* fpclassify frexp* hypot* ilogb* isfinite isinf isnan isnormal ldexp* lgamma* "
    "llrint* llround* log log10* "
    "log1p* log2* logb* logf lrint* lround* modf* nan nanf nearbyint* nextafter* pow powf "
    "remainder* rint* round roundf scalbn* "
    "signbit sin sinf sinh* sqrt* tan tanf tanh* tgamma* trunc truncf M_* INFINITY NAN HUGE_VAL* "
    "FP_*";

constexpr std::array kHeaders = {
    Header{"math.h", "", kMath},
    Header{"cstdio", "printf fprintf snprintf sprintf puts fflush FILE"},
    Header{"cstring", "mem* strlen strcmp strncmp strcpy strncpy strstr strchr"},
    Header{"cstdlib", "abort exit getenv malloc calloc free rand srand atoi atof strto*"},
    Header{"algorithm",
           "min max minmax* clamp all_of any_of none_of for_each find* count* copy* fill* "
           "transform generate* remove* replace* "
           "reverse* rotate shuffle sort stable_* partial_sort nth_element partition unique "
           "is_sorted lower_bound upper_bound "
           "binary_search min_element max_element equal swap_ranges merge make_heap push_heap "
           "pop_heap"},
    Header{
        "numeric",
        "accumulate iota inner_product partial_sum reduce gcd lcm inclusive_scan exclusive_scan"},
    Header{"limits", "numeric_limits"},
    Header{"iterator", "back_inserter inserter distance next prev advance"},
    Header{"stdexcept",
           "runtime_error logic_error invalid_argument out_of_range domain_error length_error "
           "range_error overflow_error"},
    Header{"functional",
           "function bind ref cref invoke hash plus minus multiplies divides less greater"},
    Header{"memory", "unique_ptr shared_ptr weak_ptr make_unique make_shared"},
    Header{"iostream", "cout cerr clog cin endl flush"},
    Header{"sstream", "ostream stringstream ostringstream istringstream"},
    Header{"iomanip", "setw setprecision setfill"},
    Header{"fstream", "ifstream ofstream fstream"},
    Header{"map", "map multimap"},
    Header{"set", "set multiset"},
    Header{"unordered_map", "unordered_map"},
    Header{"unordered_set", "unordered_set"},
    Header{"deque", "deque"},
    Header{"list", "list"},
    Header{"queue", "queue priority_queue"},
    Header{"bitset", "bitset"},
    Header{"variant", "variant visit holds_alternative monostate"},
    Header{"complex", "complex"},
    Header{"random", "mt19937* random_device default_random_engine uniform_* normal_distribution"},
    Header{"chrono", "chrono"},
    Header{"atomic", "atomic*"},
    Header{"mutex", "mutex recursive_mutex lock_guard unique_lock scoped_lock once_flag call_once"},
    Header{"thread", "thread this_thread"},
    Header{"time.h", "", "clock_t clock_gettime time_t srand"},
};

// These are known not to include <math.h>. Any other of PyTorch or CUDA is taken to.
constexpr std::string_view kWithoutMath =
    "torch/all.h torch/script.h torch/types.h torch/library.h torch/autograd.h "
    "torch/custom_class.h "
    "torch/serialize/tensor.h ATen/ATen.h ATen/Tensor.h ATen/core/Tensor.h ATen/Parallel.h "
    "ATen/Dispatch.h ATen/TensorUtils.h ATen/AccumulateType.h c10/core/ScalarType.h "
    "c10/util/Half.h "
    "c10/util/BFloat16.h c10/util/Exception.h c10/cuda/CUDAGuard.h c10/cuda/CUDAStream.h cuda.h "
    "cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cuda_bf16.h";

/// Whether a source has headers, and each is one that it really gets, or among `others`.
bool includes_only(const Draft& draft, std::string_view others) {
  const std::vector<std::string>& headers = draft.source().left_out;
  return !headers.empty() && std::ranges::all_of(headers, [&](const std::string& header) {
    return kind_of_header(header) == HeaderKind::kStandard ||
           std::ranges::count(split(others), header) != 0;
  });
}

}  // namespace

std::string standard_includes_for(const Draft& draft, bool adds_headers) {
  const std::span<const Token> tokens = draft.tokens();
  Names members;
  Names globals;
  bool is_open = false;
  for (std::size_t at = 2; at < tokens.size(); ++at) {
    if (draft.erased(at) || !tokens[at].is_identifier() ||
        is_one_of(tokens[at - 1].text, {".", "->"}))
      continue;
    is_open |= tokens[at].is("std") && tokens[at - 1].is("namespace") && tokens[at - 2].is("using");
    const bool is_qualified = tokens[at - 1].is("::");
    if (is_qualified && tokens[at - 2].is("std")) members.emplace(tokens[at].text);
    if (!is_qualified || !is_one_of(tokens[at - 2].text, {"at", "torch"}))
      globals.emplace(tokens[at].text);
  }
  const bool has_math = adds_headers || !includes_only(draft, kWithoutMath);
  std::string lines = adds_headers || !includes_only(draft, "") ? "#include <stdlib.h>\n" : "";
  for (const Header& header : kHeaders) {
    if (mentions_any(is_open ? globals : members, header.members) ||
        mentions_any(globals, header.globals))
      lines +=
          concat("#include <", header.name == "math.h" && !has_math ? "cmath" : header.name, ">\n");
  }
  return lines;
}

}  // namespace cukiln::detail
