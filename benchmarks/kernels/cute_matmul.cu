// out = a @ b.T for square matrices, on tensor cores, with CuTe's tiles. It takes 128 threads.
#include <cuda_fp16.h>

#include <cute/tensor.hpp>

extern "C" __global__ void __launch_bounds__(128)
    cute_matmul(float* out, const __half* a, const __half* b, size_t size) {
  using namespace cute;
  const int n = static_cast<int>(size);
  const auto matrix = [n](auto* data) {
    return make_tensor(make_gmem_ptr(data), make_shape(n, n), make_stride(n, _1{}));
  };
  const auto strip = [&](const __half* data, int index) {
    return local_tile(matrix(reinterpret_cast<const half_t*>(data)), Shape<_128, _32>{},
                      make_coord(index, _));
  };

  // The padding spreads a column over the banks.
  using Staged = Layout<Shape<_128, _32>, Stride<Int<40>, _1>>;
  __shared__ __align__(16) half_t stages[2][cosize_v<Staged>];
  Tensor left = make_tensor(make_smem_ptr(stages[0]), Staged{});
  Tensor right = make_tensor(make_smem_ptr(stages[1]), Staged{});

  const auto mover =
      make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, half_t>{},
                      Layout<Shape<_32, _4>, Stride<_4, _1>>{}, Layout<Shape<_1, _8>>{});
  const auto my_moves = mover.get_slice(threadIdx.x);
  Tensor rows = my_moves.partition_S(strip(a, blockIdx.x));
  Tensor columns = my_moves.partition_S(strip(b, blockIdx.y));

  const auto cores = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2, _2>>{});
  const auto mine = cores.get_slice(threadIdx.x);
  Tensor results = mine.partition_C(
      local_tile(matrix(out), Shape<_128, _128>{}, make_coord(blockIdx.x, blockIdx.y)));
  Tensor sums = mine.make_fragment_C(results);
  clear(sums);

  for (int step = 0; step < n / 32; ++step) {
    copy(mover, rows(_, _, _, step), my_moves.partition_D(left));
    copy(mover, columns(_, _, _, step), my_moves.partition_D(right));
    __syncthreads();
    Tensor held_left = mine.partition_fragment_A(left);
    Tensor held_right = mine.partition_fragment_B(right);
    copy(mine.partition_A(left), held_left);
    copy(mine.partition_B(right), held_right);
    gemm(cores, held_left, held_right, sums);
    __syncthreads();
  }
  copy(sums, results);
}
