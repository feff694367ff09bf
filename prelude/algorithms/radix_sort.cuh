// The launches of a radix sort, and the buffers that its passes go between.
#pragma once

#include "operands.cuh"
#include "radix_kernels.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms {

template <class T>
struct DoubleBuffer {
  DoubleBuffer() = default;
  DoubleBuffer(T* current, T* alternate) : d_buffers{current, alternate} {}

  T* Current() const { return d_buffers[selector]; }
  T* Alternate() const { return d_buffers[selector ^ 1]; }

  T* d_buffers[2] = {};
  int selector = 0;
};

/// The way of the keys, or of the values, through the passes.
template <class T>
class Route {
 public:
  static_assert(std::is_trivially_copyable_v<T>, "cukiln's radix sort moves values as bytes");
  using Bits = BitsOf<T>;

  Route() = default;
  Route(const T* in, T* out) : from((const Bits*)in), to((Bits*)out) {}
  explicit Route(DoubleBuffer<T>& both) : Route(both.Current(), both.Alternate()) { both_ = &both; }

  size_t spare_bytes(long count) const {
    return kIsAbsent<T> || both_ != nullptr ? 0 : Workspace::aligned(count * sizeof(T));
  }

  /// Sees to it that the last pass writes the output, and that none writes what it reads.
  cudaError_t start(char* spare, int passes, long count, cudaStream_t stream) {
    if (kIsAbsent<T>) return cudaSuccess;
    next_ = both_ != nullptr ? const_cast<Bits*>(from) : reinterpret_cast<Bits*>(spare);
    if (both_ == nullptr && passes % 2 == 0) std::swap(to, next_);
    if (from != to) return cudaSuccess;
    from = next_;
    return cudaMemcpyAsync(next_, to, count * sizeof(T), cudaMemcpyDeviceToDevice, stream);
  }

  void turn() {
    from = to;
    std::swap(to, next_);
    if (both_ != nullptr) both_->selector ^= 1;
  }

  const Bits* from = nullptr;
  Bits* to = nullptr;

 private:
  Bits* next_ = nullptr;
  DoubleBuffer<T>* both_ = nullptr;
};

template <class Key, class Value>
struct RadixSort {
  using Shape = SortShape<BitsOf<Key>, BitsOf<Value>>;

  cudaError_t whole() {
    // Two bits of an offset hold a status, and the last tile's counts include its filling.
    return count < (1 << 30) - Shape::kTile ? whole_with<unsigned>()
                                            : whole_with<unsigned long long>();
  }

  template <class Offset>
  cudaError_t whole_with() {
    constexpr long kMostCountingBlocks = 512;
    const long tiles = Workspace::parts(count, Shape::kTile), chain_words = tiles * kDigits;
    // A row of tickets and each pass's counts come before the two sets of chains.
    constexpr long kHeadWords = (1 + sizeof(Key)) * kDigits;
    return with_routes((kHeadWords + 2 * chain_words) * sizeof(Offset), [&](char* room) {
      Offset* const tickets = reinterpret_cast<Offset*>(room);
      Offset* const counts = tickets + kDigits;
      Offset *chains = tickets + kHeadWords, *next_chains = chains + chain_words;
      const size_t cleared = (kHeadWords + chain_words) * sizeof(Offset);
      if (const cudaError_t error = cudaMemsetAsync(room, 0, cleared, space.stream)) return error;
      const long shares = Workspace::parts(count, kCountThreads * kCountItems);
      const unsigned blocks = shares < kMostCountingBlocks ? shares : kMostCountingBlocks;
      count_digits<<<blocks, kCountThreads, 0, space.stream>>>(keys.from, count, order, counts);
      for (int pass = 0; pass < order.passes(); ++pass, keys.turn(), values.turn()) {
        sort_by_digit<<<unsigned(tiles), kSortThreads, 0, space.stream>>>(
            keys.from, values.from, keys.to, values.to, count, order, pass, counts + pass * kDigits,
            tickets + pass, chains, next_chains);
        std::swap(chains, next_chains);
      }
      return cudaSuccess;
    });
  }

  template <class Begins, class Ends>
  cudaError_t in_segments(long segments, Begins begins, Ends ends) {
    if (count > INT_MAX || segments < 0 || segments > INT_MAX) return cudaErrorInvalidValue;
    return with_routes(0, [&](char*) {
      for (int pass = 0; segments > 0 && pass < order.passes();
           ++pass, keys.turn(), values.turn()) {
        sort_segments_by_digit<<<unsigned(segments), kSortThreads, 0, space.stream>>>(
            keys.from, values.from, keys.to, values.to, as_input(begins), as_input(ends), order,
            pass);
      }
      return cudaSuccess;
    });
  }

  template <class Work>
  cudaError_t with_routes(size_t own_bytes, Work work) {
    const size_t key_bytes = keys.spare_bytes(count), spare = key_bytes + values.spare_bytes(count);
    return space.use(count, spare + own_bytes, [&](char* room) {
      if (order.begin_bit < 0 || order.begin_bit > order.end_bit) return cudaErrorInvalidValue;
      if (count == 0) return cudaSuccess;
      cudaError_t error = keys.start(room, order.passes(), count, space.stream);
      if (!error) error = values.start(room + key_bytes, order.passes(), count, space.stream);
      return error ? error : work(room + spare);
    });
  }

  Workspace space;
  Route<Key> keys;
  Route<Value> values;
  long count;
  KeyOrder<BitsOf<Key>, kIsFloatKey<Key>> order;
};

template <class Key, class Value>
RadixSort<Key, Value> radix_sort_of(Workspace space, Route<Key> keys, Route<Value> values,
                                    long count, bool descends, int begin_bit, int end_bit) {
  return {space, keys, values, count, order_of_keys<Key>(descends, begin_bit, end_bit)};
}

}  // namespace cukiln::algorithms
#endif
