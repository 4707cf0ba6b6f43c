#pragma once

#include "compat/blas/device.hpp"
#include "compat/blas/host.hpp"

namespace temper::system_blas {

/// A gemm cut into tiles, so that it fits the device and its copies overlap its arithmetic.
///
/// A block of a stays on the device while panels of b and c pass it. The device multiplies one
/// panel while the host fetches the one before, and then sends the one after.
class TiledProduct {
 public:
  explicit TiledProduct(const Product& product);

  void run_on(Device& device);

  /// Whether c has been changed. After a failure, only `finish_on_host` can then complete it.
  bool has_begun() const { return finished_ > 0; }
  void finish_on_host(const Gemms* gemms) const;

 private:
  void cut_to_fit(int64_t buffer_bytes);
  void run_tiles(Device& device);
  void run_panels_past_next_block(Device& device);

  int64_t panels() const { return ceil_div(whole_.c.cols, cols_); }
  int64_t layers() const { return std::max<int64_t>(ceil_div(whole_.a.cols, depth_), 1); }
  int64_t tiles() const { return panels() * layers() * ceil_div(whole_.c.rows, rows_); }

  /// Counted through the panels first, then along k.
  Product tile(int64_t index) const;

  Product whole_;
  int64_t rows_ = 1, cols_ = 1, depth_ = 1;  ///< Of a tile.
  int64_t finished_ = 0;                     ///< The tiles whose results are in c.
};

}  // namespace temper::system_blas
