#include "backend/cuda/checks/ptx_checks.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "backend/cuda/checks/check_sites.h"
#include "backend/cuda/checks/ptx_access.h"
#include "backend/cuda/checks/ptx_origins.h"
#include "backend/cuda/checks/ptx_unwritten.h"
#include "signature/signature.h"
#include "support/text.h"

namespace cukiln::detail::cuda {
namespace {

using ptx::Instruction;

// Each register that we add starts with `%`. With the name of a source's variable, it may crash the
// linker.
constexpr std::string_view kReporter = R"(
.func cukiln_fail(.reg .b32 %site, .reg .b64 %first, .reg .b64 %second, .reg .b64 %third)
{
  .reg .b32 %r<4>;
  .reg .pred %is_late;
  atom.global.cas.b32 %r0, [cukiln_report], 0, %site;
  setp.ne.u32 %is_late, %r0, 0;
  @%is_late ret;
  mov.u32 %r1, %ctaid.x; mov.u32 %r2, %ctaid.y; mov.u32 %r3, %ctaid.z;
  st.global.u32 [cukiln_report+4], %r1;
  st.global.v2.u32 [cukiln_report+8], {%r2, %r3};
  mov.u32 %r1, %tid.x; mov.u32 %r2, %tid.y; mov.u32 %r3, %tid.z;
  st.global.v4.u32 [cukiln_report+16], {%r1, %r2, %r3, %r0};
  st.global.v2.u64 [cukiln_report+32], {%first, %second};
  st.global.u64 [cukiln_report+48], %third;
  ret;
}
)";
static_assert(offsetof(Report, thread) == 16 && offsetof(Report, values) == 32);

// A loop may be waiting for a thread that has failed a check.
constexpr std::string_view kExitAfterFailure =
    "ld.volatile.global.u32 %ck_word, [cukiln_report];\n"
    "setp.ne.u32 %ck_bad, %ck_word, 0;\n@%ck_bad exit;\n";

bool may_poll(const Instruction& instruction) {
  const auto has = [&](std::string_view part) { return instruction.has(part); };
  constexpr std::array kFresh = {"volatile", "acquire", "relaxed", "cv", "cg"};
  return instruction.is("atom") || has("try_wait") || has("test_wait") ||
         (instruction.is("ld") && std::ranges::any_of(kFresh, has));
}

/// The text in an initializer such as `= {110, 32, 62}`.
std::string text_in(std::string_view initializer) {
  std::string text;
  for (const std::string_view number : split(initializer, " ={},")) {
    int byte = 0;
    std::from_chars(number.data(), number.data() + number.size(), byte);
    if (byte != 0) text += static_cast<char>(byte);
  }
  return text;
}

class Rewriter {
 public:
  explicit Rewriter(const ptx::Sources& sources) : sources_(sources), origins_(sources) {}

  std::string rewrite(const ptx::Module& module) {
    module_ = &module;
    copied_ = 0;
    copy_to(module.header_end);
    const char* linkage = &module == sources_.modules.data() ? ".visible" : ".extern";
    const std::size_t rows = sources_.takes_tensor.size() + 1;
    out_ +=
        concat(linkage, " .const .align 16 .b8 ", kBoundsSymbol, '[',
               (rows + kFreshRows) * sizeof(Bounds), "];\n", linkage, " .global .align 16 .b8 ",
               kReportSymbol, '[', sizeof(Report), "];", kReporter,
               ptx::define_unwritten_functions(concat(kBoundsSymbol, '+', rows * sizeof(Bounds))));
    for (const ptx::Function& function : module.functions) rewrite(function);
    copy_to(module.text.size());
    return std::exchange(out_, {});
  }

 private:
  void copy_to(std::size_t end) {
    out_ += module_->text.substr(copied_, end - copied_);
    copied_ = end;
  }

  void rewrite(const ptx::Function& function) {
    const ptx::AccessChecks accesses(*module_, function, origins_, sources_.takes_tensor);
    copy_to(function.body);
    out_ += accesses.registers();
    // The message of an assertion, which is the first argument of a call.
    std::string_view message;
    for (const Instruction& each : function.instructions) {
      copy_to(each.begin);
      if (&each == function.instructions.data())
        out_ += accesses.find_tensors() + ptx::fill_shared(*module_, function);
      if (may_poll(each)) out_ += kExitAfterFailure;
      if (each.is("st") && each.has("param") && each.operands[0].starts_with("[param0"))
        message = each.operands.back();
      if (each.is("trap") || each.is("brkpt")) {
        stop(each, concat("__", each.opcode[0], "() was called"));
      } else if (each.is("call") && std::ranges::count(each.operands, "__assertfail") != 0) {
        stop(each, describe_assertion(function, message));
      } else if (each.is("cukiln") && each.operands.size() == 4) {
        check_index(function, each);
      } else {
        for (ptx::Check& check : accesses.checks(each)) add(each, std::move(check));
      }
    }
  }

  std::string describe_assertion(const ptx::Function& function, std::string_view message) const {
    const std::set<ptx::Origin> texts = origins_.of(function, message);
    const ptx::Variable* text =
        texts.size() == 1 ? module_->find(function, texts.begin()->variable) : nullptr;
    return text == nullptr ? "an assertion failed"
                           : concat("assertion `", text_in(text->initializer), "` failed");
  }

  void stop(const Instruction& instruction, std::string text) {
    add(instruction,
        {"mov.pred %ck_bad, 1;\n", {.kind = Finding::Kind::kStop, .text = std::move(text)}});
  }

  /// The marker of prelude/common/check_index.cuh: data, index, size, rank.
  void check_index(const ptx::Function& function, const Instruction& marker) {
    const std::vector<std::string_view>& operands = marker.operands;
    Finding known{.kind = Finding::Kind::kIndex, .rank = std::stoul(std::string(operands[3]))};
    const std::set<ptx::Origin> viewed = origins_.of(function, operands[0]);
    if (viewed.size() == 1) known.parameter = viewed.begin()->tensor;
    add(marker, {concat("mov.b64 %ck_address, ", operands[0], ";\nmov.b64 %ck_begin, ", operands[1],
                        ";\nmov.b64 %ck_size, ", operands[2],
                        ";\nsetp.ge.u64 %ck_bad, %ck_begin, %ck_size;\n"),
                 std::move(known)});
  }

  void add(const Instruction& instruction, ptx::Check check) {
    check.known.act.lines = module_->lines_of(instruction);
    out_ += concat('\n', write_site(++sites_, check.known), check.code);
    if (const std::string_view guard = instruction.guard; !guard.empty()) {
      out_ += concat('@', guard.starts_with('!') ? concat(guard.substr(1)) : concat('!', guard),
                     " mov.pred %ck_bad, 0;\n");
    }
    out_ += check.confirmation;
    out_ += concat("@%ck_bad call cukiln_fail, (", sites_,
                   ", %ck_address, %ck_begin, %ck_size);\n@%ck_bad exit;\n");
  }

  const ptx::Sources& sources_;
  const ptx::Origins origins_;
  const ptx::Module* module_ = nullptr;
  std::size_t copied_ = 0;
  std::string out_;
  std::uint32_t sites_ = 0;
};

}  // namespace

int checked_register_limit(std::span<const Compiled> objects) {
  // A multiprocessor has 64 K: for the largest block, or for the most threads that it can hold.
  int limit = 64;
  for (const Compiled& object : objects) {
    // One such instruction may need more.
    for (const char* wide : {"wgmma.", "tcgen05.", "setmaxnreg."}) {
      if (object.ptx.find(wide) != std::string::npos) return 0;
    }
    if (object.cooperative) limit = 32;
  }
  return limit;
}

void add_checks(std::span<Compiled> objects, const Unit& unit) {
  std::vector<ptx::Module> modules;
  for (const Compiled& object : objects) modules.push_back(ptx::parse(object.ptx));
  ptx::Sources sources{
      .modules = modules, .kernel = objects[0].symbols[0], .has_binaries = !unit.linked.empty()};
  if (unit.places) {
    sources.places = *unit.places;
    sources.takes_tensor.assign(sources.places.size(), true);
  } else {
    sources.takes_tensor = tensor_parameters(objects[0].signature);
    for (std::size_t index = 0; index < sources.takes_tensor.size(); ++index)
      sources.places.push_back({index});
  }
  Rewriter rewriter(sources);
  std::vector<std::string> texts;
  for (const ptx::Module& module : modules) texts.push_back(rewriter.rewrite(module));
  for (std::size_t index = 0; index < objects.size(); ++index)
    objects[index].ptx = std::move(texts[index]);
}

}  // namespace cukiln::detail::cuda
