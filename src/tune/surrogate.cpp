#include "tune/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace temper::impl {
namespace {

/// Correlation decays by so much for each parameter that differs, and by so much more if it goes
/// from one end of its range to the other.
constexpr float kDecayPerChange = 0.05F;
constexpr float kDecayPerRange = 0.5F;
/// The variance of timing noise, as a share of that between configs.
constexpr double kNoise = 0.01;
/// Before any evidence: how far speeds stray from the trend, and how well it follows the model.
constexpr double kUsualDeviation = 0.15;
constexpr double kUsualSlope = 0.8;

double correlation(const Point& a, const Point& b) {
  if (a.family != b.family) return 0;
  float distance = 0;
  auto other = b.position.begin();
  for (const float position : a.position) {
    const float step = std::abs(position - *other++);
    distance += kDecayPerRange * step + (step > 0 ? kDecayPerChange : 0);
  }
  return std::exp(-distance);
}

/// Over the length of the first.
double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Surrogate::Surrogate(std::span<const Observation> observations,
                     std::span<const Point* const> pending) {
  fit_trend(observations);
  for (const auto& [point, speed] : observations) {
    add(*point);
    const std::vector<double>& row = factor_.back();
    innovations_.push_back((speed - trend(*point) - dot(innovations_, row)) / row.back());
  }
  constexpr double kPriorWeight = 4;
  deviation_ = std::sqrt(
      (kPriorWeight * kUsualDeviation * kUsualDeviation + dot(innovations_, innovations_)) /
      (kPriorWeight + static_cast<double>(observations.size())));
  for (const Point* point : pending) add(*point);
}

/// Least squares, drawn towards the usual slope.
void Surrogate::fit_trend(std::span<const Observation> observations) {
  constexpr double kPriorSpread = 0.3;
  double modelled = observations.empty() ? 1 : 0;
  double measured = modelled;
  for (const auto& [point, speed] : observations) {
    modelled += point->modelled / static_cast<double>(observations.size());
    measured += speed / static_cast<double>(observations.size());
  }
  double spread = kPriorSpread;
  double joint_spread = kPriorSpread * kUsualSlope;
  for (const auto& [point, speed] : observations) {
    spread += (point->modelled - modelled) * (point->modelled - modelled);
    joint_spread += (point->modelled - modelled) * (speed - measured);
  }
  slope_ = std::max(joint_spread / spread, 0.0);
  intercept_ = measured - slope_ * modelled;
}

std::vector<double> Surrogate::project(const Point& point) const {
  std::vector<double> projection;
  projection.reserve(points_.size() + 1);
  for (size_t i = 0; i < points_.size(); ++i) {
    projection.push_back((correlation(point, *points_[i]) - dot(projection, factor_[i])) /
                         factor_[i].back());
  }
  return projection;
}

void Surrogate::add(const Point& point) {
  std::vector<double> row = project(point);
  row.push_back(std::sqrt(std::max(1 + kNoise - dot(row, row), kNoise)));
  factor_.push_back(std::move(row));
  points_.push_back(&point);
}

double Surrogate::expected_gain(const Point& point) const {
  const std::vector<double> projection = project(point);
  const double lead = trend(point) + dot(innovations_, projection) - 1;
  const double spread = deviation_ * std::sqrt(std::max(1 - dot(projection, projection), kNoise));
  const double z = lead / spread;
  const double chance = std::erfc(-z / std::numbers::sqrt2) / 2;
  const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  return lead * chance + spread * density;
}

}  // namespace temper::impl
