#pragma once

#include <span>
#include <string>

#include "source/draft.h"

namespace cukiln::detail {

/// What `#include <assert.h>` does, for device code. nvcc reads that header before a source,
/// unasked.
constexpr std::string_view kDefineAssert = R"(#undef assert
#ifdef NDEBUG
#define assert(...) (void(0))
#else
#define assert(...) ((__VA_ARGS__) ? void(0) : CUKILN_ASSERTION_FAILS(#__VA_ARGS__))
#endif
)";

/// What is left of a draft as one text, with `#line` directives that keep the user's line numbers.
///
/// It holds the tokens that remain and the directives that were in force, and so no condition and
/// no header of the user's to include. `toolkit_includes` gives the lines for each of
/// `Preprocessed::toolkit_includes`.
std::string render(const Draft& draft, std::span<const std::string> toolkit_includes,
                   Side side = Side::kDevice);

/// nvcc takes `#define UNROLL #pragma unroll`, as it compiles what the preprocessor has printed.
/// This spells each such use with `_Pragma`.
void spell_pragmas_of_macros(Draft& draft);

}  // namespace cukiln::detail
