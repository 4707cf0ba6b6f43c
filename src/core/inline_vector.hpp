#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <new>
#include <span>
#include <stdexcept>
#include <type_traits>

namespace temper::impl {

/// A vector of at most N elements that never allocates. Unused places cost no time.
template <typename T, size_t N>
class InlineVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  InlineVector() {}  // NOLINT(modernize-use-equals-default): `= {}` would then zero all places.
  InlineVector(std::initializer_list<T> elements) {
    for (const T& element : elements) push_back(element);
  }

  T& push_back(const T& element) {
    if (size_ == N) throw std::length_error("an InlineVector is full");
    return *new (begin() + size_++) T(element);
  }

  void assign(std::span<const T> elements) {
    if (elements.size() > N) throw std::length_error("an InlineVector is full");
    size_ = std::uninitialized_copy(elements.begin(), elements.end(), begin()) - begin();
  }
  void clear() { size_ = 0; }

  T* begin() { return storage_.elements; }
  const T* begin() const { return storage_.elements; }
  T* end() { return begin() + size_; }
  const T* end() const { return begin() + size_; }
  size_t size() const { return size_; }
  T& operator[](size_t index) { return begin()[index]; }
  const T& operator[](size_t index) const { return begin()[index]; }

  bool operator==(const InlineVector& other) const { return std::ranges::equal(*this, other); }

 private:
  union Storage {
    Storage() {}  // NOLINT(modernize-use-equals-default): that would initialise the elements.
    T elements[N];
  } storage_;
  size_t size_ = 0;
};

}  // namespace temper::impl
