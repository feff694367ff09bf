// Devices, layouts and memory formats.
#pragma once

#include "torch_errors.h"

namespace c10 {

enum class DeviceType : int8_t { CPU = 0, CUDA = 1, Meta = 9 };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA, kMeta = DeviceType::Meta;
using DeviceIndex = int8_t;

inline const char* cukiln_text(DeviceType type) {
  return type == kCPU ? "cpu" : type == kCUDA ? "cuda" : "meta";
}

inline std::string DeviceTypeName(DeviceType type, bool lower_case = false) {
  return lower_case ? cukiln_text(type) : type == kCPU ? "CPU" : type == kCUDA ? "CUDA" : "META";
}

class Device {
 public:
  using Type = DeviceType;

  Device(DeviceType type, DeviceIndex index = -1) : type_(type), index_(index) {}

  Device(const std::string& name) {
    for (const DeviceType type : {kCPU, kCUDA, kMeta}) {
      const std::string start = cukiln_text(type_ = type);
      if (name == start) return;
      if (name.compare(0, start.size() + 1, start + ':') != 0) continue;
      index_ = DeviceIndex(atoi(name.c_str() + start.size() + 1));
      if (name == str()) return;
    }
    AT_ERROR("Invalid device string: '", name, "'");
  }

  DeviceType type() const { return type_; }
  DeviceIndex index() const { return index_; }
  bool has_index() const { return index_ != -1; }
  void set_index(DeviceIndex index) { index_ = index; }
  bool is_cuda() const { return type_ == kCUDA; }
  bool is_cpu() const {
    return type_ == kCPU || (is_cuda() && cukiln::host::host->takes_cpu_for_cuda);
  }
  bool is_meta() const { return type_ == kMeta; }
  std::string str() const {
    return has_index() ? c10::str(type_, ':', int(index_)) : c10::str(type_);
  }

  bool operator==(const Device& other) const {
    return type_ == other.type_ && index_ == other.index_;
  }
  bool operator!=(const Device& other) const { return !(*this == other); }

 private:
  DeviceType type_;
  DeviceIndex index_ = -1;
};

template <class T, cukiln::host::If<std::is_same_v<T, Device>> = 0>
std::string cukiln_text(const T& device) {
  return device.str();
}

enum class Layout : int8_t { Strided, Sparse, SparseCsr };
constexpr Layout kStrided = Layout::Strided, kSparse = Layout::Sparse,
                 kSparseCsr = Layout::SparseCsr;

enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
#define LEGACY_CONTIGUOUS_MEMORY_FORMAT ::c10::MemoryFormat::Contiguous

}  // namespace c10
