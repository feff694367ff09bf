#include "support/blank_memory.h"

#include <sys/mman.h>

#include <atomic>
#include <new>

namespace cukiln::detail {
namespace {

constexpr std::size_t kChunk = std::size_t{1} << 20;
constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::atomic<char*> range = nullptr;
std::size_t range_bytes = std::size_t{1} << 42;
/// It goes on from the last use, so that an address which was kept from that is seldom taken again.
std::size_t used = 0;
std::atomic<bool> touched = false;

}  // namespace

BlankMemory::BlankMemory() {
  // A limit on the address space may allow less.
  while (range == nullptr) {
    void* const mapped = ::mmap(nullptr, range_bytes, PROT_NONE, kFlags, -1, 0);
    if (mapped != MAP_FAILED) {
      range = static_cast<char*>(mapped);
    } else if ((range_bytes /= 2) < kChunk) {
      throw std::bad_alloc();
    }
  }
  if (used > range_bytes / 2) used = 0;
}

BlankMemory::~BlankMemory() {
  if (touched.exchange(false))
    (void)::mmap(range, range_bytes, PROT_NONE, kFlags | MAP_FIXED, -1, 0);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): only its owner may.
std::uintptr_t BlankMemory::take(std::size_t bytes) {
  const std::size_t chunks = bytes / kChunk + 2;
  if (chunks > (range_bytes - used) / kChunk) throw std::bad_alloc();
  used += chunks * kChunk;
  return reinterpret_cast<std::uintptr_t>(range + (used - chunks * kChunk));
}

bool BlankMemory::was_touched() { return touched; }

bool BlankMemory::mend(const void* address) {
  char* const begin = range;
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(begin);
  if (begin == nullptr || offset >= range_bytes) return false;
  touched = true;
  return ::mprotect(begin + offset / kChunk * kChunk, kChunk, PROT_READ | PROT_WRITE) == 0;
}

}  // namespace cukiln::detail
