// Debug mode through the C++ API. The fake driver runs nothing, so a test plays the failing thread.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <regex>
#include <vector>

#include "backend/cuda/checks/check_sites.h"
#include "backend/cuda/toolkit.h"
#include "cukiln/cukiln.h"
#include "fake_driver.h"
#include "runtime/findings.h"
#include "runtime/kernel_state.h"
#include "runtime/module_state.h"
#include "support/text.h"

namespace cukiln {
namespace {

using detail::Region;
using detail::cuda::Bounds;
using detail::cuda::Report;

constexpr const char* kSource = R"(
__device__ __noinline__ float get(const float* from, int i) { return from[i]; }
__global__ void copy(float* out, cukiln::View<const float, 1> x) {
  out[threadIdx.x] = get(x.data(), threadIdx.x);
})";

class Debug : public testing::Test {
 protected:
  /// What the launch throws.
  std::string launch(const LaunchConfig& config) {
    try {
      copy(config, TensorView{room.data(), DType::kFloat32, device, four},
           TensorView{&room[8], DType::kFloat32, device, four});
    } catch (const LaunchError& error) {
      return error.what();
    }
    return "";
  }

  /// What `body` is found to do to `out` and `x`, of four floats each, when `fresh` names them.
  std::string launch_fresh(const std::string& body, const std::vector<std::size_t>& fresh) {
    const Kernel made = kernel("__global__ void k(float* out, const float* x) { " + body + " }");
    const std::array<Argument, 2> arguments = {
        TensorView{room.data(), DType::kFloat32, device, four},
        TensorView{&room[8], DType::kFloat32, device, four}};
    detail::Checks checks{.tensors = {{address_of(0), 16, true}, {address_of(8), 16, false}}};
    for (const std::size_t index : fresh) checks.tensors[index].is_fresh = true;
    std::array<std::uint16_t, 32> pattern{};
    pattern.fill(detail::kUnwritten);
    std::memcpy(room.data(), pattern.data(), sizeof room);

    detail::ModuleState& module = *made.state().module();
    const detail::Variant& variant = made.state().prepare(arguments, device);
    detail::Instance instance = variant.instance;
    instance.is_checked = true;
    std::array<void*, 2> values = {room.data(), &room[8]};
    std::array<void*, 2> addresses = {static_cast<void*>(values.data()),
                                      static_cast<void*>(&values[1])};
    try {
      module.program(instance, device)
          .launch({"k", LaunchConfig{}, false, std::nullopt, addresses.data(), 0, &checks});
    } catch (const detail::Finding& finding) {
      return describe(finding, {variant.signature, arguments, checks, module.bundle()});
    }
    ptx = module.build(instance, detail::backend_for(device.type).target(device)).compiled.ptx;
    return "";
  }

  std::uintptr_t address_of(std::size_t at) { return reinterpret_cast<std::uintptr_t>(&room[at]); }

  Kernel copy = kernel(kSource);
  Device device;
  /// Of the last kernel in which `launch_fresh` found nothing.
  std::string ptx;
  alignas(16) std::array<float, 16> room{};
  std::array<std::int64_t, 1> four = {4};
};

class DebugOnGpu : public Debug {
 protected:
  void SetUp() override {
    try {
      detail::cuda::installed_nvrtc();
    } catch (const CompileError&) {
      GTEST_SKIP() << "needs NVRTC";
    }
    if (detail::cuda::installed_linker().empty()) GTEST_SKIP() << "needs nvJitLink";
    device = Device::cuda(1);
    driver.failing.clear();
    driver.called.clear();
  }

  std::ptrdiff_t waits() const { return std::ranges::count(driver.called, "cuStreamSynchronize"); }

  fake::State& driver = fake::state();
  DebugScope scope;
};

#define EXPECT_CONTAINS(text, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, text)

TEST_F(Debug, ChecksLaunchesWhileAScopeLives) {
  {
    const DebugScope scope;
    EXPECT_CONTAINS(launch({.block = 5}), "<source>:2: a read past the end of argument 2 'x'");
    EXPECT_EQ(launch({.block = 4}), "");
  }
  EXPECT_EQ(launch({.block = 5}), "");
}

TEST_F(Debug, FindsAReadOfAFreshTensorThatWasNeverWritten) {
  const std::string read = launch_fresh("*out = x[2];", {1});
  EXPECT_CONTAINS(read, "k(): <source>:1: a read of an unwritten part of argument 2 'x'");
  EXPECT_CONTAINS(read, "4 bytes at byte 8 (element 2)");
  EXPECT_CONTAINS(launch_fresh("atomicAdd(out + 1, 1.f);", {0}), "part of argument 1 'out'");
  EXPECT_CONTAINS(launch_fresh("*out = ((const short*)x)[3];", {1}), "2 bytes at byte 6");
}

TEST_F(Debug, LetsAFreshTensorBeWrittenAndThenRead) {
  EXPECT_EQ(launch_fresh(R"(
      *out = x[2] > 0; atomicAdd(out, 1.f);
      atomicExch(out + 1, 2.f); out[2] = *(volatile float*)(out + 1) + ((volatile char*)out)[12];
      *(volatile double*)out = ((volatile double*)out)[1];)",
                         {0}),
            "");
}

TEST_F(DebugOnGpu, GivesTheKernelItsFreshRegionsAfterOneThatSpansThem) {
  for (const std::vector<std::size_t>& fresh : {std::vector<std::size_t>{0, 1}, {1}}) {
    EXPECT_EQ(launch_fresh("*out = x[threadIdx.x];", fresh), "");
    const auto* rows = static_cast<const Bounds*>(driver.globals.at("cukiln_bounds")) + 3;
    EXPECT_EQ(rows[0].read_begin, address_of(8 * fresh[0]));
    EXPECT_EQ(rows[0].read_begin + rows[0].read_size, address_of(12));
    EXPECT_EQ(rows[fresh.size()].read_begin, address_of(8));
    EXPECT_EQ(rows[fresh.size() + 1].read_size, 0U);
  }
}

TEST_F(DebugOnGpu, LooksForUnwrittenMemoryOnlyInLoadsThatTheSourceAsksFor) {
  const auto is_checked = [&](const std::string& type, const std::string& statement) {
    EXPECT_EQ(launch_fresh("struct Padded { char a; double b; }; struct Bits { int a : 3, b : 9; };"
                           "__shared__ " +
                               type +
                               " s[8]; int i = threadIdx.x;"
                               "((volatile char*)s)[i] = 1; __syncthreads();" +
                               statement,
                           {}),
              "");
    return ptx.find("@%ck_bad ld.volatile") != std::string::npos;
  };
  EXPECT_TRUE(is_checked("float", "*out = s[i];"));
  EXPECT_TRUE(is_checked("float", "*out = s[1] + 1;"));
  EXPECT_TRUE(is_checked("half", "*out = s[i];"));
  EXPECT_TRUE(is_checked("int", "atomicAdd(s + i, 1);"));
  EXPECT_FALSE(is_checked("int", "atomicExch(s + i, 1);"));
  EXPECT_FALSE(is_checked("short", "*out = s[i];"));
  EXPECT_FALSE(is_checked("float", "*out = i > 3 ? s[1] + 1 : 0;"));
  EXPECT_FALSE(is_checked("Padded", "((Padded*)out)[i] = s[i];"));
  EXPECT_FALSE(is_checked("Bits", "s[i].b = i;"));
}

TEST_F(DebugOnGpu, GivesTheKernelItsBoundsAndRaisesItsReportOnce) {
  EXPECT_EQ(launch({}), "");
  EXPECT_GT(waits(), 0);
  const auto* bounds = static_cast<const Bounds*>(driver.globals.at("cukiln_bounds"));
  EXPECT_EQ(bounds[0].write_begin, address_of(0));
  EXPECT_EQ(bounds[0].write_size, 16U);
  EXPECT_EQ(bounds[1].read_begin, address_of(8));
  EXPECT_EQ(bounds[1].write_size, 0U);

  // The address is nearer to `out`. Only the PTX shows that it came from `x`, through a call.
  auto& report = *static_cast<Report*>(driver.globals.at("cukiln_report"));
  std::string errors;
  for (const std::uint32_t site : {1, 2, 3, 4, 5}) {
    report = {.site = site, .block = {1, 2, 3}, .thread = {4, 5, 6}, .values = {address_of(4)}};
    errors += launch({});
  }
  EXPECT_CONTAINS(
      errors,
      "copy(): <source>:2: a read before the start of argument 2 'x' in block (1, 2, 3), "
      "thread (4, 5, 6)");
  EXPECT_EQ(launch({}), "");
}

TEST_F(DebugOnGpu, LeavesEveryNameToTheSource) {
  EXPECT_EQ(launch_fresh("*out = *x;", {}), "");
  const std::regex declaration(R"(\.reg \.\w+\s+((?:[^,;)]|, (?!\.))+))");
  for (std::sregex_iterator each(ptx.begin(), ptx.end(), declaration), end; each != end; ++each) {
    const std::string names = each->str(1);
    for (const std::string_view name : detail::split(names, ", ")) EXPECT_EQ(name[0], '%') << name;
  }
  copy = kernel(R"(
      __device__ int *const first = nullptr, *const second = nullptr, total = 0;
      __global__ void copy(float* out, const float* x) { total = *x; })");
  EXPECT_EQ(launch({}), "");
}

TEST_F(DebugOnGpu, DoesNotWaitInACapture) {
  driver.launches.clear();
  driver.capturing_stream = &room;
  EXPECT_EQ(launch({.stream = &room}), "");
  driver.capturing_stream = nullptr;
  EXPECT_EQ(driver.launches.size(), 1U);
  EXPECT_EQ(waits(), 0);
}

}  // namespace
}  // namespace cukiln
