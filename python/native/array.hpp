#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <temper/temper.hpp>
#include <vector>

#include "errors.hpp"

namespace temper::python {

struct ElementType {
  Type type;
  std::string_view short_name;  ///< Temper's.
  const char* name;             ///< NumPy's, CuPy's and PyTorch's.
  int64_t bytes;
  uint8_t dlpack_code;
};

/// uint8, which only holds the blocks of a quantised matrix.
inline constexpr auto kBytes = static_cast<Type>(TEMPER_MXFP4 + 1);
inline constexpr uint8_t kNotInDlpack = 255;

inline constexpr std::array<ElementType, 17> kElementTypes = {{
    {Type::f16, "f16", "float16", 2, 2},
    {Type::bf16, "bf16", "bfloat16", 2, 4},
    {Type::f32, "f32", "float32", 4, 2},
    {Type::f64, "f64", "float64", 8, 2},
    {Type::c32, "c32", "complex64", 8, 5},
    {Type::c64, "c64", "complex128", 16, 5},
    {Type::i8, "i8", "int8", 1, 0},
    {Type::i32, "i32", "int32", 4, 0},
    {Type::i64, "i64", "int64", 8, 0},
    {Type::boolean, "bool", "bool", 1, 6},
    {Type::e4m3, "e4m3", "float8_e4m3fn", 1, 10},
    {Type::e5m2, "e5m2", "float8_e5m2", 1, 12},
    {Type::q8_0, "q8_0", "q8_0", 1, kNotInDlpack},
    {Type::q4_0, "q4_0", "q4_0", 1, kNotInDlpack},
    {Type::q4_k, "q4_k", "q4_k", 1, kNotInDlpack},
    {Type::mxfp4, "mxfp4", "mxfp4", 1, kNotInDlpack},
    {kBytes, "u8", "uint8", 1, 1},
}};

constexpr const ElementType& facts_of(Type type) {
  return kElementTypes[static_cast<size_t>(type) - TEMPER_F16];
}

constexpr bool is_fp8(Type type) { return type == Type::e4m3 || type == Type::e5m2; }
constexpr bool has_blocks(Type type) { return type >= Type::q8_0 && type <= Type::mxfp4; }

[[noreturn]] void reject_element_type(std::string_view name, std::string_view type);

/// From NumPy's name for it.
Type type_named(std::string_view type, std::string_view name);

enum class Place { host, opencl, cuda };

struct Axis {
  int64_t size;
  int64_t stride;  ///< In bytes, because NumPy's need not be whole elements.
  bool operator==(const Axis&) const = default;
};

using Shape = std::vector<int64_t>;

/// Where the elements of an array lie, whichever library it is from.
struct Array {
  Place place = Place::host;
  int cuda_device = 0;
  void* buffer = nullptr;    ///< A cl_mem, or the temper_buffer with a host array's copy.
  intptr_t start = 0;        ///< The first element's address, or its byte offset in the buffer.
  void* whole = nullptr;     ///< The cl_mem that the buffer is, or is part of.
  int64_t buffer_start = 0;  ///< The buffer's byte offset in `whole`.
  Type type = Type::f32;
  std::vector<Axis> axes;
  bool conjugated = false;
  bool read_only = false;
  nb::object owner;  ///< Keeps the elements alive, where the caller's object may not.

  int64_t element_bytes() const { return facts_of(type).bytes; }
  bool empty() const;
  Shape shape() const;
};

/// As Python prints a tuple.
std::string to_string(const Shape& shape);

/// The byte offsets of the lowest and highest elements from the first, if there are any.
std::pair<int64_t, int64_t> reach_of(const Array& array);

/// The type, shape and strides of an array with NumPy's attributes.
Array layout_from_attributes(nb::handle array, std::string_view name);

nb::object to_tuple(const Shape& shape);

}  // namespace temper::python
