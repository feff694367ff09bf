// c10::ScalarType, and the C++ type of each.
#pragma once

#include "torch_errors.h"

namespace c10 {

struct Half;
struct BFloat16;
struct Float8_e5m2;
struct Float8_e4m3fn;
struct Float8_e5m2fnuz;
struct Float8_e4m3fnuz;
struct Float8_e8m0fnu;
template <class T>
struct complex;

// The name, PyTorch's code, the C++ type, its bytes, and what PyTorch calls that type.
// clang-format off
#define CUKILN_EACH_DTYPE(apply) \
  apply(Byte, 0, uint8_t, 1, "unsigned char") \
  apply(Char, 1, int8_t, 1, "signed char") \
  apply(Short, 2, int16_t, 2, "short int") \
  apply(Int, 3, int, 4, "int") \
  apply(Long, 4, int64_t, 8, "long int") \
  apply(Half, 5, c10::Half, 2, "c10::Half") \
  apply(Float, 6, float, 4, "float") \
  apply(Double, 7, double, 8, "double") \
  apply(ComplexHalf, 8, c10::complex<c10::Half>, 4, "c10::complex<c10::Half>") \
  apply(ComplexFloat, 9, c10::complex<float>, 8, "c10::complex<float>") \
  apply(ComplexDouble, 10, c10::complex<double>, 16, "c10::complex<double>") \
  apply(Bool, 11, bool, 1, "bool") \
  apply(BFloat16, 15, c10::BFloat16, 2, "c10::BFloat16") \
  apply(Float8_e5m2, 23, c10::Float8_e5m2, 1, "c10::Float8_e5m2") \
  apply(Float8_e4m3fn, 24, c10::Float8_e4m3fn, 1, "c10::Float8_e4m3fn") \
  apply(Float8_e5m2fnuz, 25, c10::Float8_e5m2fnuz, 1, "c10::Float8_e5m2fnuz") \
  apply(Float8_e4m3fnuz, 26, c10::Float8_e4m3fnuz, 1, "c10::Float8_e4m3fnuz") \
  apply(UInt16, 27, uint16_t, 2, "short unsigned int") \
  apply(UInt32, 28, uint32_t, 4, "unsigned int") \
  apply(UInt64, 29, uint64_t, 8, "long unsigned int") \
  apply(Float8_e8m0fnu, 44, c10::Float8_e8m0fnu, 1, "c10::Float8_e8m0fnu")
// clang-format on

enum class ScalarType : int8_t {
#define CUKILN_APPLY(name, code, Type, bytes, spelling) name = code,
  CUKILN_EACH_DTYPE(CUKILN_APPLY)
#undef CUKILN_APPLY
      Undefined = 46,
};

template <class T>
struct CppTypeToScalarType;

namespace impl {
template <ScalarType>
struct ScalarTypeToCPPType;
template <ScalarType Code>
using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<Code>::type;
}  // namespace impl

#define CUKILN_APPLY(name, code, Type, bytes, spelling)   \
  constexpr ScalarType k##name = ScalarType::name;        \
  template <>                                             \
  struct CppTypeToScalarType<Type> {                      \
    static constexpr ScalarType value = ScalarType::name; \
  };                                                      \
  template <>                                             \
  struct impl::ScalarTypeToCPPType<ScalarType::name> {    \
    using type = Type;                                    \
  };
CUKILN_EACH_DTYPE(CUKILN_APPLY)
#undef CUKILN_APPLY

}  // namespace c10

namespace cukiln::host {

struct DTypeFacts {
  const char* name;
  size_t bytes;
  const char* spelling;
};

inline DTypeFacts facts_of(c10::ScalarType dtype) {
  switch (int(dtype)) {
#define CUKILN_APPLY(name, code, Type, bytes, spelling) \
  case code: return {#name, bytes, spelling};
    CUKILN_EACH_DTYPE(CUKILN_APPLY)
#undef CUKILN_APPLY
    default: return {"UNKNOWN_SCALAR", 0, "nullptr (uninitialized)"};
  }
}

}  // namespace cukiln::host

#undef CUKILN_EACH_DTYPE

namespace c10 {

inline const char* toString(ScalarType dtype) { return cukiln::host::facts_of(dtype).name; }
inline const char* cukiln_text(ScalarType dtype) { return toString(dtype); }

inline size_t elementSize(ScalarType dtype) {
  const size_t bytes = cukiln::host::facts_of(dtype).bytes;
  TORCH_CHECK(bytes != 0, "Unknown ScalarType");
  return bytes;
}

inline bool isComplexType(ScalarType dtype) {
  return dtype >= kComplexHalf && dtype <= kComplexDouble;
}
inline bool isFloatingType(ScalarType dtype) {
  // 45 is a pair of 4-bit floats.
  return (dtype >= kHalf && dtype <= kDouble) || dtype == kBFloat16 ||
         (dtype >= kFloat8_e5m2 && dtype <= kFloat8_e4m3fnuz) || dtype == kFloat8_e8m0fnu ||
         int(dtype) == 45;
}
inline bool isReducedFloatingType(ScalarType dtype) {
  return isFloatingType(dtype) && dtype != kFloat && dtype != kDouble;
}
inline ScalarType toRealValueType(ScalarType dtype) {
  return isComplexType(dtype) ? ScalarType(int(dtype) - int(kComplexHalf) + int(kHalf)) : dtype;
}
inline bool isIntegralType(ScalarType dtype, bool includeBool) {
  return dtype <= kLong || (dtype >= kUInt16 && dtype <= kUInt64) ||
         (includeBool && dtype == kBool);
}

}  // namespace c10

namespace caffe2 {

/// What `dtype()` gives.
class TypeMeta {
 public:
  TypeMeta() = default;
  TypeMeta& operator=(c10::ScalarType dtype) { return *this = TypeMeta(dtype); }
  static TypeMeta fromScalarType(c10::ScalarType dtype) { return TypeMeta(dtype); }
  template <class T>
  static TypeMeta Make() {
    return TypeMeta(c10::CppTypeToScalarType<T>::value);
  }

  c10::ScalarType toScalarType() const { return dtype_; }
  size_t itemsize() const { return cukiln::host::facts_of(dtype_).bytes; }
  std::string_view name() const { return cukiln::host::facts_of(dtype_).spelling; }

  friend bool operator==(TypeMeta a, TypeMeta b) { return a.dtype_ == b.dtype_; }
  friend bool operator!=(TypeMeta a, TypeMeta b) { return a.dtype_ != b.dtype_; }
  friend bool operator==(TypeMeta a, c10::ScalarType b) { return a.dtype_ == b; }
  friend bool operator!=(TypeMeta a, c10::ScalarType b) { return a.dtype_ != b; }
  friend bool operator==(c10::ScalarType a, TypeMeta b) { return a == b.dtype_; }
  friend bool operator!=(c10::ScalarType a, TypeMeta b) { return a != b.dtype_; }
  friend std::string_view cukiln_text(TypeMeta dtype) { return dtype.name(); }

 private:
  explicit TypeMeta(c10::ScalarType dtype) : dtype_(dtype) {}

  c10::ScalarType dtype_ = c10::ScalarType::Undefined;
};

using c10::operator<<;

}  // namespace caffe2

namespace c10 {
inline ScalarType typeMetaToScalarType(caffe2::TypeMeta dtype) { return dtype.toScalarType(); }
inline caffe2::TypeMeta scalarTypeToTypeMeta(ScalarType dtype) {
  return caffe2::TypeMeta::fromScalarType(dtype);
}
}  // namespace c10

namespace torch {
using Dtype = c10::ScalarType;
constexpr Dtype kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong;
constexpr Dtype kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble;
constexpr Dtype kU8 = kByte, kI8 = kChar, kI16 = kShort, kI32 = kInt, kI64 = kLong;
constexpr Dtype kF16 = kHalf, kF32 = kFloat, kF64 = kDouble;
}  // namespace torch
