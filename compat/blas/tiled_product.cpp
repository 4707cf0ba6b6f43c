#include "compat/blas/tiled_product.hpp"

#include <algorithm>

namespace temper::system_blas {
namespace {

// Only the last panel's product is not hidden behind a copy. But a narrow one wastes the device.
constexpr int64_t kPanels = 8;
constexpr int64_t kSmallestPanelBytes = int64_t{16} << 20;
constexpr int64_t kPanelGranule = 256;

/// A device that cannot spare buffers of this size is of no use.
constexpr int64_t kSmallestBufferBytes = int64_t{64} << 10;

/// One panel of b and c, on its way through the device.
struct Panel {
  PackedOperands packed;
  Buffer* buffer;
  Event multiplied;
};

PackedOperands block_of_a(const Product& tile) { return PackedOperands({&tile.a, 1}); }
PackedOperands panel_of(const Product& tile) { return PackedOperands(std::array{tile.b, tile.c}); }

}  // namespace

TiledProduct::TiledProduct(const Product& product) : whole_(with_c_by_columns(product)) {
  if (whole_.alpha == 0.0) whole_.a.cols = whole_.b.rows = 0;
}

Product TiledProduct::tile(int64_t index) const {
  const int64_t col = index % panels() * cols_;
  const int64_t layer = index / panels() % layers();
  const int64_t row = index / panels() / layers() * rows_;
  const Number beta = layer == 0 ? whole_.beta : 1;
  return {whole_.alpha, block_of(whole_.a, row, layer * depth_, rows_, depth_),
          block_of(whole_.b, layer * depth_, col, depth_, cols_), beta,
          scaled(beta, block_of(whole_.c, row, col, rows_, cols_))};
}

void TiledProduct::cut_to_fit(int64_t buffer_bytes) {
  rows_ = whole_.c.rows;
  depth_ = std::max<int64_t>(whole_.a.cols, 1);
  const int64_t column_bytes = (rows_ + depth_) * size_of(whole_.c.type);
  const int64_t wanted =
      std::max(ceil_div(whole_.c.cols, kPanels), ceil_div(kSmallestPanelBytes, column_bytes));
  cols_ = std::min(round_up(wanted, kPanelGranule), whole_.c.cols);

  const auto halve = [](int64_t& extent) { extent = ceil_div(extent, 2); };
  while (block_of_a(tile(0)).size() > buffer_bytes) halve(rows_ > depth_ ? rows_ : depth_);
  while (panel_of(tile(0)).size() > buffer_bytes) {
    int64_t& longer = rows_ > depth_ ? rows_ : depth_;
    halve(cols_ > std::min(longer, kPanelGranule) ? cols_ : longer);
  }
}

void TiledProduct::run_on(Device& device) {
  // Three buffers and the queue's scratch must fit, and a single tile must fit one buffer.
  const DeviceInfo& info = device.info();
  for (int64_t bytes = std::min(info.memory_bytes / 4, info.max_buffer_bytes / 2);; bytes /= 4) {
    cut_to_fit(std::max(bytes, kSmallestBufferBytes));
    try {
      return run_tiles(device);
    } catch (const Error& error) {
      // Other programs may hold much of the memory.
      const bool can_shrink = !has_begun() && bytes > kSmallestBufferBytes;
      if (error.status() != TEMPER_OUT_OF_MEMORY || !can_shrink) throw;
      device.drop_buffers();
    }
  }
}

void TiledProduct::run_tiles(Device& device) {
  if (tiles() > 1) {
    device.require_ready([&](Queue& queue) {
      for (int64_t index = 0; index < tiles(); ++index) {
        const Product part = tile(index);
        const PackedOperands block = block_of_a(part), panel = panel_of(part);
        const Buffer& buffer = device.buffer(1, panel.size());
        gemm(queue, part.alpha, block.view(0, device.buffer(0, block.size())),
             panel.view(0, buffer), part.beta, panel.view(1, buffer));
      }
    });
    while (finished_ < tiles()) run_panels_past_next_block(device);
    return;
  }
  const Product only = tile(0);
  device.run(std::array{only.a, only.b, only.c}, [&](Queue& queue, std::span<const View> views) {
    gemm(queue, only.alpha, views[0], views[1], only.beta, views[2]);
  });
}

// No buffer is ever used by both queues at once: a copy has ended before its product is enqueued,
// and a product before its buffer is copied again.
void TiledProduct::run_panels_past_next_block(Device& device) {
  Transfer& transfer = device.transfer();
  Queue& copies = device.copy_queue();
  const int64_t first = finished_;
  const PackedOperands block = block_of_a(tile(first));
  Buffer& block_buffer = device.buffer(0, block.size());
  transfer.send(copies, block, block_buffer);

  const auto start = [&](int64_t index) {
    const Product part = tile(index);
    Panel panel = {panel_of(part)};
    panel.buffer = &device.buffer(1 + index % 2, panel.packed.size());
    transfer.send(copies, panel.packed, *panel.buffer);
    gemm(device.queue(), part.alpha, block.view(0, block_buffer),
         panel.packed.view(0, *panel.buffer), part.beta, panel.packed.view(1, *panel.buffer),
         {.completion = &panel.multiplied});
    return panel;
  };
  const auto finish = [&](const Panel& panel) {
    panel.multiplied.wait();
    transfer.fetch(copies, panel.packed, *panel.buffer);
    ++finished_;
  };
  Panel running = start(first);
  for (int64_t index = first + 1; index < first + panels(); ++index) {
    finish(std::exchange(running, start(index)));
  }
  finish(running);
}

void TiledProduct::finish_on_host(const Gemms* gemms) const {
  for (int64_t index = finished_; index < tiles(); ++index) multiply_on_host(tile(index), gemms);
}

}  // namespace temper::system_blas
