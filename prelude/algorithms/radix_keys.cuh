// Keys and values as the radix sort sees them: plain bits, so that many types share an instance.
#pragma once

#include "types.cuh"

namespace cukiln::algorithms {

constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;

template <class Piece, int Count>
struct Pieces {
  Piece pieces[Count];
};

/// Which bits of the keys count, and in what order.
template <class Bits_, bool IsFloat>
struct KeyOrder {
  using Bits = Bits_;
  static constexpr Bits kSign = Bits(1) << (8 * sizeof(Bits) - 1);

  /// Floats go by their bits, so NaNs come at the end that their sign says. The zeros are equal.
  __device__ unsigned digit_of(Bits key, int pass) const {
    if constexpr (IsFloat) key = key > kSign ? Bits(~key) : Bits(key | kSign);
    const int shift = begin_bit + pass * kDigitBits;
    const int width = end_bit - shift < kDigitBits ? end_bit - shift : kDigitBits;
    return (unsigned(key >> shift) ^ unsigned(flipped >> shift)) & ((1u << width) - 1);
  }

  /// A key that no other follows, which fills a tile up.
  __device__ Bits last_key() const {
    return Bits(~(IsFloat ? (flipped != 0 ? 0 : kSign) : flipped));
  }

  /// With no bits to sort by, one pass still copies.
  __host__ __device__ int passes() const {
    return end_bit > begin_bit ? (end_bit - begin_bit + kDigitBits - 1) / kDigitBits : 1;
  }

  /// The sign of an integer, and all other bits instead for a descending order.
  Bits flipped;
  int begin_bit, end_bit;
};

#ifndef __CUDA_ARCH__
template <size_t Bytes>
using UnsignedOf = std::conditional_t<
    Bytes == 1, unsigned char,
    std::conditional_t<Bytes == 2, unsigned short,
                       std::conditional_t<Bytes == 4, unsigned, unsigned long long>>>;

template <class T, class Piece = UnsignedOf<alignof(T)>>
using BitsOf = std::conditional_t<kIsAbsent<T>, Absent,
                                  std::conditional_t<sizeof(T) == sizeof(Piece), Piece,
                                                     Pieces<Piece, sizeof(T) / sizeof(Piece)>>>;

template <class Key>
constexpr bool kIsFloatKey = std::is_floating_point_v<Key> || std::is_same_v<Key, __half> ||
                             std::is_same_v<Key, __nv_bfloat16>;

template <class Key>
constexpr bool kIsRadixKey = (std::is_integral_v<Key> || kIsFloatKey<Key>) && sizeof(Key) <= 8;

template <class Key>
auto order_of_keys(bool descends, int begin_bit, int end_bit) {
  static_assert(kIsRadixKey<Key>, "cukiln's radix sort takes numbers of up to 64 bits as keys");
  using Order = KeyOrder<BitsOf<Key>, kIsFloatKey<Key>>;
  constexpr int kBits = 8 * sizeof(Key);
  const BitsOf<Key> sign = std::is_signed_v<Key> && !kIsFloatKey<Key> ? Order::kSign : 0;
  if (end_bit > kBits) end_bit = kBits;
  if (begin_bit == end_bit) begin_bit = end_bit = 0;
  return Order{BitsOf<Key>(descends ? ~sign : sign), begin_bit, end_bit};
}
#endif

}  // namespace cukiln::algorithms
