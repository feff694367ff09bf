#pragma once

#include <string>

#include "support/text.h"

namespace cukiln::detail {

/// What follows the plain flags in a checked build. prelude/cpu/check_hooks.cuh has the functions
/// that these make the compiler call.
inline std::string checked_flags(bool is_clang) {
  return concat(
      " -O1 -gdwarf-4 -g1 -fno-omit-frame-pointer -fno-optimize-sibling-calls -fdata-sections"
      " -fsanitize=thread,alignment,object-size,integer-divide-by-zero -fstack-protector-strong"
      " -fno-builtin-memcpy -fno-builtin-memset -Wl,--sort-section=alignment"
      " -Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=malloc,--wrap=free",
      // With clang, the last two keep each access at a line of its own.
      is_clang ? " -fno-sanitize-thread-func-entry-exit -mllvm -tsan-distinguish-volatile"
                 " -mllvm -tsan-instrument-read-before-write"
                 " -mllvm -simplifycfg-sink-common=false -mllvm -enable-tail-merge=false"
               // The first fuses multiply-adds as -O3 does. The next two would add accesses that
               // the source does not make. Inlining shows a helper the size of its caller's array.
               : " -fexpensive-optimizations -fno-tree-loop-im -fno-ssa-phiopt -Wno-tsan"
                 " -finline-small-functions -finline-functions -finline-limit=2000"
                 " --param=large-function-insns=10000"
                 " --param=tsan-instrument-func-entry-exit=0 --param=tsan-distinguish-volatile=1");
}

}  // namespace cukiln::detail
