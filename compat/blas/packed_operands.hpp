#pragma once

#include <span>
#include <vector>

#include "compat/blas/operand.hpp"

namespace temper::system_blas {

/// Steps are in elements.
void copy_elements(Type type, std::byte* to, int64_t to_step, const std::byte* from,
                   int64_t from_step, int64_t count);

/// Operands as they lie in one device buffer: end to end, without the caller's gaps, and with the
/// outputs last. So a call needs one copy each way, which can be cut anywhere between elements.
class PackedOperands {
 public:
  struct Range {
    int64_t start = 0;
    int64_t end = 0;
  };

  explicit PackedOperands(std::span<const Operand> operands) : PackedOperands(operands, 0) {}

  /// For all the operands of a call. Small ones are padded with zeros to one of a few sizes: that
  /// costs less than a launch, and spares the compiler a kernel for each shape.
  static PackedOperands of_call(std::span<const Operand> operands);

  // In bytes.
  int64_t size() const { return size_; }
  Range inputs() const { return inputs_; }
  Range outputs() const { return outputs_; }

  /// The operand of this index, once the operands are in the buffer.
  View view(size_t index, const Buffer& buffer) const;

  /// Fills `bytes` with the packed ones from `start` on. Reads only the elements that BLAS refers
  /// to.
  void gather(int64_t start, std::span<std::byte> bytes) const;

  /// The reverse, for outputs.
  void scatter(int64_t start, std::span<const std::byte> bytes) const;

 private:
  struct Piece {
    Piece(Operand operand, int64_t padded_extent);
    int64_t size() const { return lines * pitch * size_of(stored.type); }

    /// Visits the stored elements that lie within the range, in runs along a line: with the first
    /// one's address on the host, its distance from the range's start, and their count.
    template <typename Visit>
    void for_each_run(Range range, const Visit& visit) const;

    Operand stored;              ///< By columns.
    bool transposes = false;     ///< The operand is the transpose of that.
    bool conjugates = false;     ///< On the way to the device.
    int64_t start = 0;           ///< Among the packed operands, in bytes.
    int64_t rows = 0, cols = 0;  ///< On the device.
    int64_t lines = 0;
    int64_t pitch = 0;
    /// Line j is stored from top + j * slope to bottom + j * slope, but within 0 and length.
    int64_t top = 0, bottom = 0, slope = 0, length = 0;
  };

  /// Every extent becomes `padded_extent`, unless that is 0.
  PackedOperands(std::span<const Operand> operands, int64_t padded_extent);

  std::vector<Piece> pieces_;
  bool is_padded_;
  int64_t size_ = 0;
  Range inputs_;
  Range outputs_;
};

}  // namespace temper::system_blas
