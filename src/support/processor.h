#pragma once

#include <string>
#include <string_view>

namespace cukiln::detail {

/// Text that tells apart processors for which a compiler's `-march=native` differs.
const std::string& processor_identity();

/// The `-march` of kernels that are to run on other machines too.
#if defined(__x86_64__)
constexpr std::string_view kPortableProcessor = "x86-64-v3";
#else
constexpr std::string_view kPortableProcessor = "armv8-a";
#endif

/// Whether this processor runs those.
bool runs_portable_code();

/// The machine's memory, in bytes.
std::size_t physical_memory();

}  // namespace cukiln::detail
