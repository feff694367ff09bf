#include "backend/cuda/checks/ptx_unwritten.h"

#include <algorithm>
#include <set>

#include "backend/cuda/checks/check_sites.h"
#include "support/text.h"

namespace cukiln::detail::cuda::ptx {
namespace {

/// A NaN too, but not `kUnwritten`, which a kernel may copy to shared memory from a tensor.
constexpr std::uint32_t kUnwrittenShared = 0x7ffd;

// Byte by byte, as a variable may start at any address.
constexpr std::string_view kFill = R"(
.func cukiln_fill(.reg .b32 %begin, .reg .b32 %size)
{
  .reg .b32 %at, %step, %first, %second;
  .reg .pred %is_done;
  mov.u32 %at, %tid.z;
  mov.u32 %step, %ntid.z;
  mov.u32 %first, %ntid.y; mov.u32 %second, %tid.y;
  mad.lo.u32 %at, %at, %first, %second;
  mul.lo.u32 %step, %step, %first;
  mov.u32 %first, %ntid.x; mov.u32 %second, %tid.x;
  mad.lo.u32 %at, %at, %first, %second;
  mul.lo.u32 %step, %step, %first;
$L_next:
  setp.ge.u32 %is_done, %at, %size;
  @%is_done ret;
  add.u32 %first, %begin, %at;
  and.b32 %second, %first, 1;
  shl.b32 %second, %second, 3;
  shr.u32 %second, PATTERN, %second;
  st.shared.u8 [%first], %second;
  add.u32 %at, %at, %step;
  bra $L_next;
}
)";

// The loads are volatile, as a cache may still hold the pattern after another block's atomic.
constexpr std::string_view kIsUnwritten = R"(
.func (.reg .b32 %result) cukiln_is_unwritten(.reg .b64 %address, .reg .b64 %bytes)
{
  .reg .b64 %at, %end, %begin, %size;
  .reg .b32 %word;
  .reg .pred %is_so;
  mov.u32 %result, 0;
  isspacep.global %is_so, %address;
  @!%is_so ret;
  mov.u64 %at, %address;
  add.u64 %end, %address, %bytes;
$L_next_word:
  ld.volatile.global.u16 %word, [%at];
  setp.eq.u32 %is_so, %word, PATTERN;
  @!%is_so ret;
  add.u64 %at, %at, 2;
  setp.lt.u64 %is_so, %at, %end;
  @%is_so bra $L_next_word;
  mov.u64 %at, ROWS;
  add.u64 %end, %at, ROW_BYTES * ROW_COUNT;
  add.u64 %at, %at, ROW_BYTES;
$L_next_row:
  ld.const.v2.u64 {%begin, %size}, [%at];
  sub.u64 %begin, %address, %begin;
  setp.lt.u64 %is_so, %begin, %size;
  @%is_so mov.u32 %result, 1;
  add.u64 %at, %at, ROW_BYTES;
  setp.lt.u64 %is_so, %at, %end;
  @%is_so bra $L_next_row;
  ret;
}
)";

std::string with(std::string_view text, std::string_view name, const auto& value) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(name)) != std::string_view::npos;) {
    result += concat(text.substr(0, at), value);
    text.remove_prefix(at + name.size());
  }
  return concat(result, text);
}

/// No barrier of the block orders a fill with the writes of TMA or of the cluster's other blocks.
bool has_other_writers(const Module& module) {
  return std::ranges::any_of(
      std::array{".bulk", "mapa.", "mapa ", "::cluster", "tcgen05.", "tensormap."},
      [&](const char* mark) { return contains(module.text, mark); });
}

}  // namespace

std::string define_unwritten_functions(std::string_view fresh_rows) {
  std::string text = with(kIsUnwritten, "PATTERN", kUnwritten);
  text = with(with(text, "ROW_BYTES", sizeof(Bounds)), "ROW_COUNT", kFreshRows);
  return with(text, "ROWS", fresh_rows) + with(kFill, "PATTERN", kUnwrittenShared);
}

std::string fill_shared(const Module& module, const Function& function) {
  const std::string_view head =
      module.text.substr(function.body, function.instructions[0].begin - function.body);
  const bool starts_in_a_loop = contains(head, "$L__BB");
  if (!function.is_kernel || starts_in_a_loop || has_other_writers(module)) return {};
  // To name any other would add it to the memory that the kernel takes.
  std::set<std::string_view> names;
  for (const Instruction& each : function.instructions) {
    for (const std::string_view operand : each.operands) names.insert(parse_address(operand).base);
  }
  std::string text;
  for (const std::string_view name : names) {
    const Variable* variable = module.find(function, name);
    if (variable == nullptr || variable->space != "shared") continue;
    text += concat("mov.u32 %ck_shared, ", name, ";\nmov.u32 %ck_word, ",
                   variable->bytes != 0 ? concat(variable->declared_bytes) : "%dynamic_smem_size",
                   ";\ncall cukiln_fill, (%ck_shared, %ck_word);\n");
  }
  return text.empty() ? text : text + "bar.sync 0;\n";
}

std::string test_shared(std::size_t bytes, bool is_generic) {
  const bool is_short = bytes == 2;
  std::string text = is_generic ? "" : "cvt.u32.u64 %ck_shared, %ck_address;\n";
  for (std::size_t offset = 0; offset < bytes; offset += 4) {
    text += concat("@%ck_bad ld.volatile", is_generic ? "" : ".shared", is_short ? ".u16" : ".u32",
                   " %ck_word, [", is_generic ? "%ck_address+" : "%ck_shared+", offset,
                   "];\nsetp.eq.and.u32 %ck_bad, %ck_word, ",
                   kUnwrittenShared * (is_short ? 1 : 0x10001), ", %ck_bad;\n");
  }
  return text;
}

std::string test_fresh(std::size_t bytes) {
  return concat("mov.u64 %ck_offset, ", bytes,
                ";\n@%ck_bad call (%ck_word), cukiln_is_unwritten, (%ck_address, %ck_offset);\n"
                "setp.ne.and.u32 %ck_bad, %ck_word, 0, %ck_bad;\n");
}

}  // namespace cukiln::detail::cuda::ptx
