// Scans that write fewer items than they read. A tile holds its items until the earlier tiles have
// read theirs, so the output may be the input.
#pragma once

#include "scan.cuh"

namespace cukiln::algorithms {

/// Keeps the items whose flags pass `test`. With no flags, `test` compares neighbours, and the
/// first of each run stays.
template <int Bytes, class In, class Flags, class Test, class Out, class Kept>
__global__ void __launch_bounds__(kTileThreads)
    select_items(In in, Flags flags, Test test, long count, Out out, Kept kept, StateWord* words) {
  if (count == 0) {
    if (threadIdx.x == 0) kept[0] = 0;
    return;
  }
  ValueOf<In> held[ScanShape<Bytes>::kItems];
  const auto read_item = [&](long index, int k) -> long {
    held[k] = in[index];
    if constexpr (kIsAbsent<Flags>) {
      return index == 0 || !test(in[index - 1], held[k]);
    } else {
      return bool(test(flags[index]));
    }
  };
  const auto write_item = [&](long index, int k, const long& before, long through) {
    if (through != (index == 0 ? 0 : before)) out[through - 1] = held[k];
    if (index == count - 1) kept[0] = through;
  };
  scan_tile<long, Bytes, true>(
      count, words, [](long a, long b) { return a + b; }, read_item, write_item);
}

/// Of some neighbouring items: how many start a run, and the total of the last run.
template <class T>
struct RunsSoFar {
  long starts;
  T total;
};

/// Gives each run's last key, as CUB's and Thrust's kernels do whatever their manuals say.
template <class Choice, int Bytes, class Keys, class Values, class Same, class Op, class KeysOut,
          class Totals, class Runs>
__global__ void __launch_bounds__(kTileThreads)
    reduce_runs(Keys keys, Values values, Same same, Op op, long count, KeysOut keys_out,
                Totals totals, Runs runs, StateWord* words) {
  if (count == 0) {
    if (threadIdx.x == 0) runs[0] = 0;
    return;
  }
  using T = TotalOf<Choice, Op, Absent, ValueOf<Values>>;
  using SoFar = RunsSoFar<T>;
  ValueOf<Keys> previous[ScanShape<Bytes>::kItems];
  const auto read_item = [&](long index, int k) {
    if (index > 0) previous[k] = keys[index - 1];
    return SoFar{index == 0 || !same(previous[k], keys[index]), T(values[index])};
  };
  const auto joined = [&](SoFar a, SoFar b) {
    return SoFar{a.starts + b.starts, b.starts != 0 ? b.total : T(op(a.total, b.total))};
  };
  const auto write_item = [&](long index, int k, const SoFar& before, const SoFar& through) {
    if (index > 0 && through.starts != before.starts) {
      keys_out[before.starts - 1] = previous[k];
      totals[before.starts - 1] = before.total;
    }
    if (index < count - 1) return;
    keys_out[through.starts - 1] = keys[index];
    totals[through.starts - 1] = through.total;
    runs[0] = through.starts;
  };
  scan_tile<SoFar, Bytes, true>(count, words, joined, read_item, write_item);
}

#ifndef __CUDA_ARCH__
template <class In, class Flags, class Test, class Out, class Kept>
cudaError_t launch_select(Workspace space, In in, Flags flags, Test test, long count, Out out,
                          Kept kept) {
  constexpr int kBytes = Widest<long, ValueOf<In>>::kBytes;
  const long tiles = count == 0 ? 1 : Workspace::parts(count, ScanShape<kBytes>::kTile);
  return launch_on_tiles<kBytes>(space, count, tiles, [&](unsigned grid, StateWord* words) {
    select_items<kBytes><<<grid, kTileThreads, 0, space.stream>>>(
        as_input(in), flags, test, count, as_output(out), as_output(kept), words);
  });
}

template <class Choice, class Keys, class Values, class Same, class Op, class KeysOut, class Totals,
          class Runs>
cudaError_t launch_reduce_runs(Workspace space, Keys keys, Values values, Same same, Op op,
                               long count, KeysOut keys_out, Totals totals, Runs runs) {
  constexpr int kBytes = Widest<RunsSoFar<TotalOf<Choice, Op, Absent, ValueOf<Values>>>,
                                RunsSoFar<ValueOf<Values>>, ValueOf<Keys>>::kBytes;
  const long tiles = count == 0 ? 1 : Workspace::parts(count, ScanShape<kBytes>::kTile);
  return launch_on_tiles<kBytes>(space, count, tiles, [&](unsigned grid, StateWord* words) {
    reduce_runs<Choice, kBytes><<<grid, kTileThreads, 0, space.stream>>>(
        as_input(keys), as_input(values), same, op, count, as_output(keys_out), as_output(totals),
        as_output(runs), words);
  });
}
#endif

}  // namespace cukiln::algorithms
