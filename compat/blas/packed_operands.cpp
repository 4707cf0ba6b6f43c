#include "compat/blas/packed_operands.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace temper::system_blas {
namespace {

// Kernels for aligned operands are the fastest.
constexpr int64_t kLineAlignment = 16;
constexpr int64_t kPieceAlignment = 256;

constexpr int64_t kSmallestPadded = 16;
constexpr int64_t kLargestPadded = 64;

/// Up to so many elements are transposed and conjugated on the host, again so that small calls
/// share their kernels.
constexpr int64_t kMostToRearrange = kLargestPadded * kLargestPadded;

template <size_t kSize>
void copy_spaced(std::byte* to, int64_t to_step, const std::byte* from, int64_t from_step,
                 int64_t count) {
  constexpr auto kBytes = static_cast<int64_t>(kSize);
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * to_step * kBytes, from + i * from_step * kBytes, kSize);
  }
}

template <typename Real>
void conjugate(std::byte* elements, int64_t count) {
  for (auto& value : std::span(reinterpret_cast<std::complex<Real>*>(elements), count)) {
    value = std::conj(value);
  }
}

}  // namespace

void copy_elements(Type type, std::byte* to, int64_t to_step, const std::byte* from,
                   int64_t from_step, int64_t count) {
  const int64_t size = size_of(type);
  if (to_step == 1 && from_step == 1) {
    std::memcpy(to, from, count * size);
    return;
  }
  const auto copy = size == 4 ? copy_spaced<4> : (size == 8 ? copy_spaced<8> : copy_spaced<16>);
  copy(to, to_step, from, from_step, count);
}

PackedOperands::Piece::Piece(Operand operand, int64_t padded_extent) {
  if (operand.storage == Storage::dense && operand.rows * operand.cols <= kMostToRearrange) {
    if (std::exchange(operand.by_rows, false)) std::swap(operand.step, operand.lead);
    conjugates = std::exchange(operand.conjugated, false);
  }
  transposes = operand.by_rows;
  stored = transposes ? transposed(operand) : operand;

  const bool is_padded = padded_extent > 0 && stored.form != Form::numbers;
  rows = is_padded ? padded_extent : stored.rows;
  lines = cols = is_padded && stored.form == Form::matrix ? padded_extent : stored.cols;

  bottom = length = stored.rows;
  if (stored.storage == Storage::packed) {
    lines = 1;
    bottom = length = rows * (rows + 1) / 2;
  } else if (stored.storage == Storage::banded) {
    length = int64_t{stored.sub_diagonals} + stored.super_diagonals + 1;
    top = stored.super_diagonals;
    bottom = top + rows;
    slope = -1;
  } else if (stored.triangle == TEMPER_LOWER) {
    slope = 1;
  } else if (stored.triangle == TEMPER_UPPER) {
    top = -length;
    bottom = slope = 1;
  }
  pitch = round_up(is_padded ? rows : length, kLineAlignment / size_of(stored.type));
}

template <typename Visit>
void PackedOperands::Piece::for_each_run(Range range, const Visit& visit) const {
  const int64_t element = size_of(stored.type);
  const int64_t first = (std::max(range.start, start) - start) / element;
  const int64_t last = (std::min(range.end, start + size()) - start) / element;
  if (first >= last) return;
  for (int64_t line = first / pitch; line * pitch < last && line < stored.cols; ++line) {
    const int64_t from = std::max({int64_t{0}, top + line * slope, first - line * pitch});
    const int64_t to = std::min({length, bottom + line * slope, last - line * pitch});
    if (from >= to) continue;
    visit(stored.data + (line * stored.lead + from * stored.step) * element,
          start + (line * pitch + from) * element - range.start, to - from);
  }
}

PackedOperands PackedOperands::of_call(std::span<const Operand> operands) {
  int64_t largest = kSmallestPadded;
  for (const Operand& operand : operands) {
    // Zeros on its diagonal would make a triangle singular, or a matrix that has pivots or an info.
    if (operand.storage != Storage::dense || operand.structure == TEMPER_TRIANGULAR ||
        operand.type == Type::i32 || operand.type == Type::i64) {
      return PackedOperands(operands);
    }
    largest = std::max({largest, operand.rows, operand.cols});
  }
  if (largest > kLargestPadded) return PackedOperands(operands);
  return {operands, static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(largest)))};
}

PackedOperands::PackedOperands(std::span<const Operand> operands, int64_t padded_extent)
    : is_padded_(padded_extent > 0) {
  for (const Operand& operand : operands) pieces_.emplace_back(operand, padded_extent);
  const auto place = [&](Access access) {
    for (Piece& piece : pieces_) {
      if (piece.stored.access != access) continue;
      piece.start = size_;
      size_ += round_up(piece.size(), kPieceAlignment);
    }
    return size_;
  };
  outputs_.start = place(Access::read);
  inputs_.end = place(Access::update);
  outputs_.end = place(Access::write);
  place(Access::none);
}

View PackedOperands::view(size_t index, const Buffer& buffer) const {
  const Piece& piece = pieces_[index];
  const Operand& stored = piece.stored;
  const int64_t offset = piece.start / size_of(stored.type);
  View view = strided(buffer, piece.rows, piece.cols, 1, piece.pitch, offset);
  if (stored.storage == Storage::packed) view = packed_column_major(buffer, stored.rows, offset);
  if (stored.storage == Storage::banded) {
    view = banded_column_major(buffer, stored.rows, stored.cols, stored.sub_diagonals,
                               stored.super_diagonals, piece.pitch, offset);
  }
  view.type = static_cast<temper_type>(stored.type);
  view.structure = stored.structure;
  view.triangle = stored.triangle;
  view.conjugated = stored.conjugated ? 1 : 0;
  view.unit_diagonal = stored.unit_diagonal ? 1 : 0;
  return piece.transposes ? transposed(view) : view;
}

void PackedOperands::gather(int64_t start, std::span<std::byte> bytes) const {
  if (is_padded_) std::memset(bytes.data(), 0, bytes.size());
  for (const Piece& piece : pieces_) {
    const Type type = piece.stored.type;
    piece.for_each_run({start, start + std::ssize(bytes)}, [&](const std::byte* host, int64_t place,
                                                               int64_t count) {
      copy_elements(type, &bytes[place], 1, host, piece.stored.step, count);
      if (!piece.conjugates) return;
      (is_double(type) ? conjugate<double> : conjugate<float>)(&bytes[place], count);
    });
  }
}

void PackedOperands::scatter(int64_t start, std::span<const std::byte> bytes) const {
  for (const Piece& piece : pieces_) {
    piece.for_each_run(
        {start, start + std::ssize(bytes)}, [&](std::byte* host, int64_t place, int64_t count) {
          copy_elements(piece.stored.type, host, piece.stored.step, &bytes[place], 1, count);
        });
  }
}

}  // namespace temper::system_blas
