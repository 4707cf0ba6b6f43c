#pragma once

#include <span>
#include <vector>

namespace temper::impl {

/// A config as the surrogate sees it.
struct Point {
  int family = 0;
  std::vector<float> position;  ///< Of each value among its parameter's values, from 0 to 1.
  double modelled = 1;          ///< The cost model's speed, relative to the best that it knows.
};

struct Observation {
  const Point* point;
  double speed;  ///< Relative to the fastest config so far.
};

/// A Gaussian process over what the cost model gets wrong: configs that share most of their values
/// are taken to differ from their modelled speed in much the same way.
class Surrogate {
 public:
  /// `pending` points will be measured soon, which leaves little to learn close to them.
  Surrogate(std::span<const Observation> observations, std::span<const Point* const> pending);

  /// By how much the point can be expected to beat the fastest config, as a share of its speed.
  double expected_gain(const Point& point) const;

 private:
  void fit_trend(std::span<const Observation> observations);
  double trend(const Point& point) const { return intercept_ + slope_ * point.modelled; }

  /// The point's covariances with the known points, solved against the Cholesky factor.
  std::vector<double> project(const Point& point) const;
  void add(const Point& point);

  std::vector<const Point*> points_;
  std::vector<std::vector<double>> factor_;  ///< Lower triangular, by rows.
  std::vector<double> innovations_;          ///< The residuals, solved against the factor.
  double intercept_ = 0;
  double slope_ = 0;
  double deviation_ = 0;
};

}  // namespace temper::impl
