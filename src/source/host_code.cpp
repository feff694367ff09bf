#include "source/host_code.h"

#include "source/launch_sites.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

using Kind = Declaration::Kind;

bool is_host_name_in(std::string_view space, std::string_view name) {
  if (space == "std") {
    return matches_any(
        name,
        {"vector",        "string*",    "cout",       "cerr",        "endl",        "ostream",
         "ostringstream", "map",        "set",        "unordered_*", "function",    "mutex",
         "lock_guard",    "shared_ptr", "unique_ptr", "make_shared", "make_unique", "runtime_error",
         "to_string",     "chrono",     "getenv"});
  }
  if (is_one_of(space, {"at", "torch", "c10"})) {
    return matches_any(
        name, {"Tensor", "TensorOptions", "TensorList", "TensorBase", "Scalar", "IntArrayRef",
               "ArrayRef", "ScalarType", "optional", "Generator", "Stream", "kCUDA", "kCPU",
               "Device*", "autograd", "empty*", "zeros*"});
  }
  return is_one_of(space, {"py", "pybind11", "cv", "boost"});
}

bool is_host_name(std::string_view name) {
  return matches_any(name, {"throw",
                            "try",
                            "AT_DISPATCH*",
                            "AT_ASSERT*",
                            "AT_ERROR",
                            "AT_CHECK",
                            "AT_CUDA_CHECK",
                            "TORCH_CHECK*",
                            "TORCH_INTERNAL_ASSERT*",
                            "C10_CUDA_CHECK",
                            "THCState",
                            "THCuda*",
                            "getCurrentCUDAStream",
                            "cudaMalloc*",
                            "cudaFree*",
                            "cudaMemcpy*",
                            "cudaMemset*",
                            "cudaGetDevice*",
                            "cudaStreamSynchronize",
                            "cudaThreadSynchronize",
                            "cudaHost*",
                            "cudaFuncSet*",
                            "cudaBind*",
                            "cufftExec*",
                            "cufftPlan*",
                            "curandGenerate*",
                            "cudaSetDevice",
                            "cudaDeviceProp",
                            "cudaEvent*",
                            "cudaStream_t",
                            "cudaError_t",
                            "cublas*",
                            "data_ptr"});
}

/// These are ordinary words too: `cout` may count channels.
bool is_host_use(std::string_view name, std::string_view next) {
  return (is_one_of(name, {"cout", "cerr"}) && next == "<<") ||
         (is_one_of(name, {"fprintf", "exit"}) && next == "(");
}

bool is_cuda_type(std::string_view name) {
  const bool has_count = name.size() > 1 && name.back() >= '1' && name.back() <= '4';
  if (has_count) {
    name = name.substr(name.starts_with('u') ? 1 : 0);
    name.remove_suffix(1);
  }
  return (has_count && is_one_of(name, {"char", "short", "int", "long", "longlong", "float",
                                        "double", "dim"})) ||
         is_one_of(name, {"half", "__half", "nv_bfloat16", "__nv_bfloat16"});
}

/// The end of the `throw` expression that starts at `at`.
std::size_t end_of_throw(std::span<const Token> tokens, std::size_t at) {
  for (; at < tokens.size() && !is_one_of(tokens[at].text, {";", ")", "}", ":", ","}); ++at) {
    if (is_one_of(tokens[at].text, {"(", "{", "["})) at = closing_bracket(tokens, at);
  }
  return std::min(at, tokens.size());
}

/// Constant evaluation never comes to a `throw`, so one does not make a `constexpr` function host
/// code.
bool mentions_host_names_unthrown(std::span<const Token> tokens, Range range) {
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (!tokens[at].is("throw")) continue;
    if (mentions_host_names(tokens, {range.begin, at})) return true;
    at = range.begin = end_of_throw(tokens.first(range.end), at);
  }
  return mentions_host_names(tokens, range);
}

/// Such as a `std::vector`. No device could call it, whatever its marks say.
bool takes_host_object(std::span<const Token> tokens, const Declaration& function) {
  for (std::size_t at = function.parameters.begin; at + 2 < function.parameters.end; ++at) {
    if (tokens[at].is("std") && tokens[at + 1].is("::") && !tokens[at + 2].is("string_view") &&
        is_host_name_in("std", tokens[at + 2].text))
      return function.kind == Kind::kFunction;
  }
  return false;
}

}  // namespace

Range head_of(const Declaration& declaration) {
  return {declaration.range.begin,
          declaration.has_body ? declaration.body.begin : declaration.range.end};
}

Range prototype_of(std::span<const Token> tokens, const Declaration& function) {
  Range range{function.range.begin, function.parameters.end};
  while (range.end + 1 < head_of(function).end && !tokens[range.end].is(":")) ++range.end;
  return range;
}

bool mentions_host_names(std::span<const Token> tokens, Range range) {
  for (std::size_t at = range.begin; at < range.end; ++at) {
    const Token& token = tokens[at];
    if (!token.is_identifier()) continue;
    if (is_host_name(token.text) ||
        (at + 1 < range.end && is_host_use(token.text, tokens[at + 1].text)))
      return true;
    if (at + 2 < range.end && tokens[at + 1].is("::") &&
        is_host_name_in(token.text, tokens[at + 2].text)) {
      return true;
    }
  }
  return has_launch(tokens, range);
}

Unmarked meaning_of_unmarked(std::span<const Token> tokens,
                             std::span<const Declaration> declarations) {
  const bool for_nvcc = std::ranges::any_of(declarations, [&](const Declaration& declaration) {
    return declaration.kind == Kind::kFunction && is_host_code(tokens, declaration);
  });
  return for_nvcc ? Unmarked::kOnHost : Unmarked::kOnDevice;
}

bool is_host_code(std::span<const Token> tokens, const Declaration& declaration) {
  if (declaration.kind == Kind::kHostOnly) return true;
  if (declaration.kind == Kind::kKernel) return false;
  if (declaration.on_device) return declaration.on_host && takes_host_object(tokens, declaration);
  if (declaration.kind == Kind::kType && declaration.has_body) {
    return declaration.is_specialization && mentions_host_names(tokens, head_of(declaration));
  }
  // Device code has these too.
  if (declaration.kind == Kind::kType && declaration.range.end - declaration.range.begin <= 5 &&
      (has_token(tokens, declaration.range, "cudaStream_t") ||
       has_token(tokens, declaration.range, "cudaError_t")))
    return false;
  if (declaration.is_constexpr) return mentions_host_names_unthrown(tokens, declaration.range);
  return declaration.on_host || mentions_host_names(tokens, declaration.range);
}

bool is_unmarked(std::span<const Token> tokens, const Declaration& declaration) {
  if (declaration.on_device || declaration.is_constexpr) return false;
  if (declaration.kind != Kind::kVariable) return declaration.kind == Kind::kFunction;
  return !declaration.names.empty() &&
         !has_token(tokens, {declaration.range.begin, declaration.names[0]}, "const");
}

bool can_stay_as_prototype(std::span<const Token> tokens, const Declaration& function,
                           const std::function<bool(std::string_view)>& is_known) {
  const Range head = prototype_of(tokens, function);
  if (function.kind != Kind::kFunction || mentions_host_names(tokens, head)) return false;
  NameSet own = {tokens[function.names[0]].text};
  for (const Range list : {function.template_parameters, function.parameters}) {
    for (const Range part : split_at_commas(tokens, list, Angles::kPair)) {
      const bool is_type =
          !part.empty() && is_one_of(tokens[part.begin].text, {"class", "typename"});
      const std::size_t name =
          declared_name(tokens, part, !is_type || list.begin == function.parameters.begin);
      if (name != part.end) own.insert(tokens[name].text);
    }
  }
  return std::ranges::all_of(
      tokens.subspan(head.begin, head.end - head.begin), [&](const Token& token) {
        return !token.is_identifier() || own.contains(token.text) || is_known(token.text) ||
               is_type_keyword(token.text) || is_cuda_type(token.text) ||
               is_one_of(token.text,
                         {"const",    "volatile", "static",   "inline",          "constexpr",
                          "template", "typename", "class",    "struct",          "noexcept",
                          "explicit", "operator", "__host__", "__forceinline__", "__inline__",
                          "size_t",   "uint",     "int8_t",   "uint8_t",         "int16_t",
                          "uint16_t", "int32_t",  "uint32_t", "int64_t",         "uint64_t"});
      });
}

bool was_made_prototype(const Draft& draft, const Declaration& function) {
  return draft.is_edited(function.range.begin, function.range.begin + 1);
}

void make_prototype(Draft& draft, const Declaration& function) {
  draft.replace(function.range.begin, std::string(draft.text(function.range.begin)));
  for (std::size_t at = function.range.begin; at < function.names[0]; ++at) {
    if (is_one_of(draft.tokens()[at].text, {"__host__", "__forceinline__"})) draft.replace(at, "");
  }
  if (!function.has_body) return;
  const std::size_t end = prototype_of(draft.tokens(), function).end;
  draft.replace(end, ";");
  draft.erase(end + 1, function.range.end);
}

void make_extern(Draft& draft, const Declaration& object) {
  for (std::size_t at = object.range.begin; at < object.names[0]; ++at) {
    if (is_one_of(draft.tokens()[at].text, {"static", "inline"})) draft.replace(at, "");
  }
  draft.replace(object.range.begin, concat("extern ", draft.text(object.range.begin)));
  draft.erase(object.names[0] + 1, object.range.end - 1);
}

void replace_throws(Draft& draft, Range range) {
  const std::span<const Token> tokens = draft.tokens().first(range.end);
  for (std::size_t at = range.begin; at + 2 < range.end; ++at) {
    // `throw()` says that a function throws nothing.
    if (!tokens[at].is("throw") || draft.erased(at) ||
        (tokens[at + 1].is("(") && tokens[at + 2].is(")")))
      continue;
    draft.replace(at, "::cukiln::detail::Thrown()");
    draft.erase(at + 1, end_of_throw(tokens, at));
  }
}

}  // namespace cukiln::detail
