// Archives, and which of their builds a GPU gets.

#include "stored/binaries.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "backend/cuda/toolkit.h"
#include "cukiln/cukiln.h"
#include "stored/ahead.h"

namespace cukiln::detail {
namespace {

TEST(Archives, GiveAnEntryWholeOrNotAtAll) {
  const ArchiveEntries entries = {{"a b", std::string("one\0\n", 5)}, {"empty", ""}, {"z", "two"}};
  const std::string whole = write_archive(entries);
  const auto is_sound_or_refused = [&](const std::string& bytes) {
    try {
      const Archive archive(bytes);
      return std::ranges::all_of(
          entries, [&](const auto& each) { return archive.at(each.first) == each.second; });
    } catch (const Error&) {
      return true;
    }
  };
  EXPECT_EQ(Archive(whole).at("a b"), entries.at("a b"));
  EXPECT_FALSE(Archive(whole).find("a"));
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 2;
    EXPECT_TRUE(is_sound_or_refused(changed)) << at;
    EXPECT_THROW(Archive::owning(whole.substr(0, at)), Error) << at;
  }
}

class StoredBuilds : public testing::Test {
 protected:
  void SetUp() override {
    if (!cuda::installed_nvrtc_version()) GTEST_SKIP() << "NVRTC is not installed";
  }

  static Binaries built_for(const std::vector<std::string>& architectures, bool is_wheel) {
    const Module module("__global__ void k(float* x) { *x = 1; }");
    const std::vector<Target> targets = targets_named(architectures);
    build_ahead(module.state(), targets);
    return Binaries(Archive::owning(write_archive(entries_for(module.state(), targets, is_wheel))));
  }

  static std::string chosen(const Binaries& binaries, std::string_view gpu) {
    const std::optional<Build> build = binaries.find_build("", {.name = "k"}, cuda_target(gpu));
    if (!build) return "none";
    return build->target.arch + (build->compiled.code.starts_with("\177ELF") ? "" : " PTX");
  }
};

TEST_F(StoredBuilds, OfAWheelServeLaterGpusAsNvccsDo) {
  const Binaries binaries = built_for({"sm_80", "sm_86", "sm_90a"}, true);
  EXPECT_EQ(chosen(binaries, "sm_75"), "none");
  EXPECT_EQ(chosen(binaries, "sm_80"), "sm_80");
  EXPECT_EQ(chosen(binaries, "sm_89"), "sm_86");
  EXPECT_EQ(chosen(binaries, "sm_90"), "sm_90a");
  EXPECT_EQ(chosen(binaries, "sm_120"), "sm_86 PTX");
}

TEST_F(StoredBuilds, OfAModelLeaveOtherGpusToNvrtc) {
  const Binaries binaries = built_for({"sm_80"}, false);
  EXPECT_EQ(chosen(binaries, "sm_80"), "sm_80");
  EXPECT_EQ(chosen(binaries, "sm_86"), "none");
}

}  // namespace
}  // namespace cukiln::detail
