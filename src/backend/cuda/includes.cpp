#include "backend/cuda/includes.h"

#include <array>
#include <vector>

#include "source/known_headers.h"
#include "source/library_includes.h"
#include "source/prelude.h"
#include "support/text.h"

namespace cukiln::detail::cuda {
namespace {

struct CubPart {
  std::string_view name;
  std::string_view header;
};

constexpr auto kCubParts = std::to_array<CubPart>({
    {"BlockAdjacentDifference", "block/block_adjacent_difference"},
    {"BlockDiscontinuity", "block/block_discontinuity"},
    {"BlockExchange", "block/block_exchange"},
    {"BlockHistogram", "block/block_histogram"},
    {"BlockLoad", "block/block_load"},
    {"BlockMergeSort", "block/block_merge_sort"},
    {"BlockRadixRank*", "block/block_radix_rank"},
    {"BlockRadixSort", "block/block_radix_sort"},
    {"BlockReduce", "block/block_reduce"},
    {"BlockRunLengthDecode", "block/block_run_length_decode"},
    {"BlockScan", "block/block_scan"},
    {"BlockShuffle", "block/block_shuffle"},
    {"BlockStore", "block/block_store"},
    {"LoadDirect*", "block/block_load"},
    {"StoreDirect*", "block/block_store"},
    {"BlockRakingLayout", "block/block_raking_layout"},
    {"ThreadLoad", "thread/thread_load"},
    {"ThreadStore", "thread/thread_store"},
    {"WarpExchange", "warp/warp_exchange"},
    {"WarpLoad", "warp/warp_load"},
    {"WarpMergeSort", "warp/warp_merge_sort"},
    {"WarpReduce", "warp/warp_reduce"},
    {"WarpScan", "warp/warp_scan"},
    {"WarpStore", "warp/warp_store"},
    {"cub", "thread/thread_operators"},
    {"cub", "util_ptx"},
});

/// CUB as a whole holds host code, which NVRTC refuses. Its parts for blocks and warps do not.
std::vector<std::string> headers_for(std::string_view header, const Names& names) {
  const std::string_view needs = name_that_needs(header);
  if (!needs.empty() && !mentions(names, needs)) return {};
  if (header.starts_with("thrust/") &&
      (!names.contains("CUKILN_FULL") || is_for_host_thrust(header)))
    return {};
  if (header != "cub/cub.cuh" && !header.starts_with("cub/device/")) return {std::string(header)};
  std::vector<std::string> headers;
  for (const CubPart& part : kCubParts) {
    if (mentions(names, part.name)) headers.push_back(concat("cub/", part.header, ".cuh"));
  }
  return headers;
}

/// Cooperative groups can do without libcu++, which takes twenty times as long to read as they do.
/// The traits that they then use lack `signed char`, which some of their functions would refuse.
bool groups_need_libcudacxx(const Names& names) {
  return mentions_any(names, "CUKILN_FULL cuda labeled_partition match_a* memcpy_async");
}

}  // namespace

std::string include_lines(std::string_view header, const Names& names) {
  std::string includes;
  for (const std::string& name : headers_for(header, names))
    includes += concat("#include <", name, ">\n");
  if (includes.empty()) return includes;
  if (header.starts_with("cooperative_groups") && !groups_need_libcudacxx(names))
    includes.insert(0,
                    "#ifndef _CG_LIMIT_INCLUDED_DEPENDENCIES\n#define "
                    "_CG_LIMIT_INCLUDED_DEPENDENCIES\n#endif\n");
  // It asks for <cstdio>.
  if (header.starts_with("cub/"))
    return guarded_includes("#undef CUB_STDERR\n" + includes, names)
        .append(prelude_file("cuda/cub_functors.cuh"));
  return guarded_includes(includes, names)
      .append(header.starts_with("cuda/") ? kOwnIntegersInLibcudacxx : "");
}

}  // namespace cukiln::detail::cuda
