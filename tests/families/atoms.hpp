#pragma once

#include <string>

#include "support/product.hpp"
#include "support/setup.hpp"

namespace temper::testing {

struct Atom {
  impl::DType type;
  impl::MathMode mode = impl::MathMode::standard;
};

inline std::string name_of_atom(const ::testing::TestParamInfo<Atom>& info) {
  const Atom& atom = info.param;
  return std::string(atom.mode == impl::MathMode::standard ? name_of(atom.type)
                                                           : name_of(atom.mode));
}

inline void expect_right(impl::Queue& queue, const impl::Config& config, const ProductCase& shape) {
  SCOPED_TRACE(to_string(config) + "; " + to_string(shape));
  const TestProduct product(queue, shape);
  force(queue, config);
  ASSERT_TRUE(uses(queue, product.problem(), config));
  product.run();
  EXPECT_TRUE(product.is_right());
}

}  // namespace temper::testing
