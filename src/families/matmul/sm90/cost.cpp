#include <algorithm>
#include <cmath>

// The constants here were fitted to some 4,000 times on an H200; see docs/tuning.md. They are
// cycles of the nominal clock, which a busy GPU does not keep up. Operands are taken to come from
// memory.
#include "families/matmul/quantized/factors.hpp"
#include "families/matmul/sm90/geometry.hpp"

namespace temper::impl::sm90 {
namespace {

/// The time of limits that hold at once: little more than the longest.
double slowest_of(std::initializer_list<double> times) {
  double sum = 0;
  for (const double time : times) {
    const double square = time * time, fourth = square * square;
    sum += fourth * fourth;
  }
  return std::sqrt(std::sqrt(std::sqrt(sum)));
}

/// How often the matrix units pass over a line of a in one step.
double products_of(const Product& product, const Step& step) {
  if (is_three_tf32(product)) return 3;
  return real(step.a_lines) *
         (product.b().type == DType::q4_k && step.summing != Summing::of_values ? 2 : 1);
}

/// For a warpgroup's run.
double decoding_cycles(DType type) {
  switch (type) {
    case DType::q4_0: return 73;
    case DType::q8_0: return 100;
    case DType::q4_k: return 183;
    case DType::mxfp4: return 92;
    default: return 87;
  }
}

class Model {
 public:
  Model(const Product& product, const Geometry& geometry, const GpuModel& gpu)
      : product_(product),
        geometry_(geometry),
        schedule_(geometry.schedule),
        units_(gpu.units),
        memory_rate_(gpu.memory_bytes_per_cycle * real(gpu.units)),
        tile_(real(schedule_.tile_m * schedule_.tile_n())),
        products_(products_of(product, geometry.step)) {
    add_lines(geometry.a, schedule_.tile_m, geometry.groups_across,
              is_three_tf32(product) ? 2 : real(geometry.step.a_lines));
    add_lines(geometry.b, schedule_.tile_n(), geometry.groups_down, 1);
  }

  /// One step of one group, when `sharing` groups share a unit and a share `busy` of the units
  /// work.
  double step_cycles(double sharing, double busy) const {
    double arithmetic = products_ * tile_ / 30;
    if (is_quantized_product(product_)) {
      arithmetic = quantized_cycles(arithmetic, sharing);
    } else if (real(schedule_.consumers) * sharing < 2) {
      // A lone warpgroup leaves the matrix units idle between its steps.
      arithmetic *= geometry_.b_in_registers ? 1.6 : 1.15;
    }
    const double shared_memory =
        0.82 * (products_ * real(schedule_.tile_m) + 64) * real(schedule_.consumers) +
        0.63 * lines_;
    const double loads = 0.39 * requests_ + (0.24 + 1.3 * busy) * sent_;
    const double instructions = schedule_.cluster > 1 ? 240 : 224;
    const double latency = (1600 + 0.94 * requests_) / real(schedule_.stages - 1);
    return slowest_of(
        {arithmetic, shared_memory, loads, std::max(instructions, latency) / sharing});
  }

  /// From a helper's last step until its owner sees the flag.
  double hand_over_cycles() const { return 1100 + 0.19 * tile_; }

  /// Of the product's own launch, and of packing its inputs.
  double cycles() const {
    // What the busy units draw in power lowers the clock.
    const double throttling =
        all_steps() / real(units_) * (0.0057 * products_ * tile_ + 0.053 * sent_);
    const double start =
        (schedule_.cluster > 1 ? 2720 : 2200) + 1.6 * lines_ + (decodes(product_) ? 1800 : 0);
    const auto packed = real(geometry_.a.packed_bytes + geometry_.b.packed_bytes);
    return start + main_cycles(throttling) + fix_up_cycles() + 0.16 * store_cycles() +
           3.7 * packed / memory_rate_;
  }

 private:
  /// A warpgroup waits for the matrix units, and then adds their sums to its own. That and decoding
  /// take the registers' ports from the units, so they overlap little with other warpgroups'
  /// products.
  double quantized_cycles(double in_units, double sharing) const {
    const Step& step = geometry_.step;
    const DType type = product_.b().type;
    const auto consumers = real(schedule_.consumers), rows = real(schedule_.tile_m);
    const double runs = decodes(product_) ? real(step.depth / kRun) : 0;
    const double parts =
        step.summing == Summing::of_values ? 0 : (has_blocks(type) ? 2 * products_ : 1);
    const double scaling = step.summing == Summing::of_values && has_blocks(type) ? 40 : 0;
    const double decoding = runs * (decoding_cycles(type) + scaling);
    const double adding = parts * rows * (loads_row_scales(product_) ? 2 : 0.49);
    const double together = consumers * (decoding + adding) + (runs > 0 ? 0.5 : 0.37) * in_units;
    const double alone =
        in_units / consumers + 2 * decoding + 2.4 * adding + (runs > 0 ? 13 * runs : 200);
    return slowest_of({in_units, together, alone / sharing});
  }

  void add_lines(const Input& input, int64_t tile_rows, int64_t sharers, double parts) {
    const Tensor& tensor = input.map.tensor;
    const int64_t granule = input.along_rows ? tensor.box_length : 1;
    const double lines = parts * real(round_up(std::min(tile_rows, input.rows()), granule));
    // A line that straddles two of the cache's takes two requests, and may waste sectors.
    const bool straddles = tensor.line_bytes % kLineBytes != 0 || tile_rows % granule != 0;
    const double requests = lines * (!straddles ? 1 : (tensor.line_bytes % 32 != 0 ? 2.2 : 1.4));
    // If all groups read the same few lines at one time, they queue at few of the cache's slices.
    const double at_once = real(input.rows()) * real(geometry_.split.splits * product_.batch());
    lines_ += lines;
    requests_ += requests;
    sent_ += requests / real(sharers) * (1 + 38 / (at_once + 15));
  }

  double steps(int64_t depth) const { return real(depth) / real(geometry_.step.depth); }

  double all_steps() const {
    return real(geometry_.working_assignments * schedule_.cluster) * steps(geometry_.split.depth);
  }

  double store_cycles() const {
    const Output& c = geometry_.c;
    if (geometry_.split.splits > 1) return tile_ / 11;
    if (!c.is_staged) return tile_ / 6;
    const int64_t element = size_of(product_.c().type);
    const double bytes = tile_ * real(element);
    if (!c.map) return 1300 + bytes * (0.022 + 0.23 / real(access_bytes(product_.c())));
    const bool has_short_lines = !c.by_rows && schedule_.tile_m * element % kLineBytes != 0;
    return (has_short_lines ? 870 : 560) +
           bytes * (c.by_rows ? 0.04 : 0.034) * (geometry_.store_sets == 1 ? 1.1 : 1);
  }

  /// A last wave of few groups cannot keep memory busy, and so cannot make up for earlier waves
  /// that waited for it. Groups fall out of step, which hides most of that.
  double main_cycles(double throttling) const {
    const double working = wave_cycles() + tail_cycles() + throttling, memory = memory_cycles();
    const double together = slowest_of({working, memory});
    const int64_t groups = geometry_.working_assignments * schedule_.cluster;
    const int64_t waves = ceil_div(groups, geometry_.groups());
    if (geometry_.tail.tiles > 0 || waves < 2) return together;
    const double last_work = working / real(waves);
    const double last_memory =
        memory * real(groups - (waves - 1) * geometry_.groups()) / real(groups);
    const double in_turn = slowest_of({working - last_work, memory - last_memory}) +
                           slowest_of({last_work, last_memory});
    return std::lerp(together, in_turn, 0.35);
  }

  /// Of the unit that has most to do, before stream-K's tail.
  double wave_cycles() const {
    const int64_t cut = geometry_.tail.tiles;
    const int64_t groups = (geometry_.working_assignments - cut) * schedule_.cluster;
    if (groups == 0) return 0;
    // Tiles are dealt out in turn, so a unit may get more than its share of a triangle's.
    const int64_t waves =
        std::min(ceil_div((geometry_.assignments - cut) * schedule_.cluster, units_),
                 ceil_div(groups, units_) + 1);
    const auto sharing = real(cut > 0 ? 1 : std::min(waves, geometry_.resident_groups));
    const double step = step_cycles(sharing, real(groups) / real(waves * units_));
    // Groups that share a unit hide some of each other's stores.
    return real(waves) *
           (steps(geometry_.split.depth) * step + store_cycles() * (sharing > 1 ? 0.7 : 1));
  }

  double tail_cycles() const {
    const Tail& tail = geometry_.tail;
    if (tail.tiles == 0) return 0;
    const double step =
        step_cycles(1, real((tail.tiles + tail.helpers) * schedule_.cluster) / real(units_));
    const double helping = real(ceil_div(tail.parts, tail.helpers)) *
                           (steps(tail.helper_depth) * step + hand_over_cycles());
    return std::max(steps(tail.owner_depth) * step, helping) + store_cycles();
  }

  /// For an owner to add its helpers' sums.
  double fix_up_cycles() const {
    const Tail& tail = geometry_.tail;
    return tail.tiles > 0 ? 1300 + real(tail.parts / tail.tiles) * (72 + 0.1 * tile_) : 0;
  }

  double memory_cycles() const {
    // What several units read must reach both halves of the cache.
    const auto rows_read = [](int64_t rows, int64_t readers) {
      return real(rows) * (1.18 - 0.18 / real(readers));
    };
    const auto bytes_of_line = [&](const Operand& input) {
      return real(product_.k() * traits(input.type).block_bytes / traits(input.type).block_values);
    };
    const double inputs = bytes_of_line(product_.a()) * rows_read(product_.m(), geometry_.tiles_n) +
                          bytes_of_line(product_.b()) * rows_read(product_.n(), geometry_.tiles_m);
    const double output = real(product_.m()) * real(product_.n() * size_of(product_.c().type));
    // Lines of codes straddle sectors, which their neighbours in k then fetch again.
    const double misses = (decodes(product_) ? 0.24 : 0.043) * sent_ * kLineBytes * all_steps();
    return 1.03 * (real(product_.batch()) * (inputs + 1.3 * output) + misses) / memory_rate_;
  }

  const Product& product_;
  const Geometry& geometry_;
  const Schedule& schedule_;
  int64_t units_;
  double memory_rate_;
  double tile_;
  double products_;
  // For one step of one group: the lines that it receives, the requests for them, and what those
  // cost the cache.
  double lines_ = 0, requests_ = 0, sent_ = 0;
};

}  // namespace

double hand_over_steps(const Product& product, const Geometry& geometry, const GpuModel& gpu) {
  const Model model(product, geometry, gpu);
  return model.hand_over_cycles() / model.step_cycles(1, 1);
}

double estimated_seconds(const Product& product, const Geometry& geometry, const GpuModel& gpu) {
  const int packs = (geometry.a.packed_bytes > 0 ? 1 : 0) + (geometry.b.packed_bytes > 0 ? 1 : 0);
  const double cycles =
      Model(product, geometry, gpu).cycles() + packs * 3 * gpu.memory_latency_cycles;
  return (1 + packs) * gpu.launch_seconds + cycles / gpu.hertz +
         sum_splits_seconds(geometry.split, gpu);
}

}  // namespace temper::impl::sm90
