#include "routines/workspace.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace temper::impl {
namespace {

constexpr int64_t kTileRows = 256;
constexpr int64_t kAccessRows = 8;

}  // namespace

Workspace::Workspace(const Memory& scratch)
    : scratch_(scratch),
      start_(round_up(scratch.bytes / 2, kMaxAlignment)),
      bytes_(std::max<int64_t>(scratch.bytes - start_, 0)) {}

Workspace Workspace::half(int which) const {
  Workspace result = *this;
  result.bytes_ = bytes_ / 2 / kMaxAlignment * kMaxAlignment;
  result.start_ += which * result.bytes_;
  return result;
}

int64_t Workspace::panel_rows(DType type, int64_t rows, int64_t cols) const {
  int64_t most = elements(type) / cols;
  const int64_t granule = most >= kTileRows ? kTileRows : (most >= kAccessRows ? kAccessRows : 1);
  most -= most % granule;
  return most > 0 ? round_up(ceil_div(rows, ceil_div(rows, most)), granule) : 0;
}

View Workspace::matrix(DType type, int64_t rows, int64_t cols) const {
  const int64_t aligned = round_up(rows, kAccessRows);
  return {{.rows = rows,
           .cols = cols,
           .col_stride = aligned <= elements(type) / cols ? aligned : rows,
           .type = type},
          scratch_,
          start_ / size_of(type)};
}

}  // namespace temper::impl
