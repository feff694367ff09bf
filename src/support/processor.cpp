#include "support/processor.h"

#include <unistd.h>

#include <sys/auxv.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "support/files.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

#if defined(__x86_64__)

// Reading /proc/cpuinfo can take milliseconds.
std::string describe_processor() {
  struct Leaf {
    unsigned number, part;
  };
  std::string text = "x86-64";
  // The vendor, the model, the features, and the registers that the system has switched on.
  for (const Leaf leaf :
       {Leaf{0, 0}, {1, 0}, {7, 0}, {7, 1}, {0xd, 0}, {0xd, 1}, {0x80000001, 0}}) {
    unsigned a = 0;
    unsigned b = 0;
    unsigned c = 0;
    unsigned d = 0;
    __get_cpuid_count(leaf.number, leaf.part, &a, &b, &c, &d);
    if (leaf.number == 1) b = 0;  // It tells which core answered.
    text += concat(' ', a, ',', b, ',', c, ',', d);
  }
  return text;
}

#else

std::string describe_processor() {
  return concat(
      "aarch64 ", ::getauxval(AT_HWCAP), ' ', ::getauxval(AT_HWCAP2), ' ',
      read_file("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1").value_or(""));
}

#endif

}  // namespace

const std::string& processor_identity() {
  static const std::string identity = describe_processor();
  return identity;
}

bool runs_portable_code() {
#if defined(__x86_64__)
  // No processor has these three and lacks the rest.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
#else
  return true;
#endif
}

std::size_t physical_memory() {
  return static_cast<std::size_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
}

}  // namespace cukiln::detail
