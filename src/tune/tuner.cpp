#include "tune/tuner.hpp"

#include <algorithm>
#include <deque>
#include <memory>
#include <set>

#include "core/error.hpp"
#include "device/kernel_source.hpp"
#include "dispatch/task.hpp"
#include "os/log.hpp"
#include "tune/earlier_runs.hpp"
#include "tune/search.hpp"
#include "tune/seeds.hpp"

namespace temper::impl {
namespace {

/// Unwinds a run whose time is up, or that the user has interrupted.
struct Stop {};

/// A trial or two leave a problem untuned, so a short budget must not be spread over more than
/// this.
constexpr ptrdiff_t kMostUntunedOpen = 32;

/// A problem under search.
struct ProblemState {
  TunedRow* row;
  Problem problem;
  Space space;
  double modelled_seconds = 0;
  std::unique_ptr<Search> search;  ///< Null until the problem is opened.
  std::unique_ptr<Contest> contest;
  int waiting = 0;         ///< Its entries among the orders.
  std::set<Config> tried;  ///< With a stored time or failure that still counts.

  double seconds() const { return row->after ? row->after->seconds : modelled_seconds; }
  bool lacks_trials() const { return !row->is_tuned && row->error.empty(); }
  double time_spent() const { return static_cast<double>(row->call.count.value_or(1)) * seconds(); }
};

/// A row that waits for its batch.
struct Pending {
  TunedRow* row;
  double weight = 1;
};

/// A config that will be tried as soon as it is compiled.
struct Order {
  ProblemState* state = nullptr;
  Config config;
  KernelIds kernels;
};

struct CandidateTrial {
  ProblemState* state = nullptr;
  Search::Proposal proposal{};
  double value = 0;  ///< Weighted gain per second of the budget.
};

class Tuner {
 public:
  Tuner(const Workload& workload, const Target& target, const TuneOptions& options)
      : target_(target),
        options_(options),
        database_(options.sources),
        workers_(target, watched(options.workers)) {
    const Workload distinct = merge_repeats(workload);
    rows_.reserve(distinct.size());
    for (const WorkloadRow& call : distinct) {
      rows_.push_back({.call = call});
      weighs_by_time_ |= call.count.has_value();
    }
  }

  std::vector<TunedRow> run() && {
    try {
      const std::vector<Pending> pending = order_rows();
      double weight_left = total_weight(pending);
      for (std::span rest(pending); !rest.empty();) {
        const std::span batch = rest.first(std::min(rest.size(), options_.batch_size));
        rest = rest.subspan(batch.size());
        const double weight = total_weight(batch);
        const double share = !rest.empty() && weight < weight_left ? weight / weight_left : 1;
        weight_left -= weight;
        if (!tune_batch(batch, share, rest.empty())) break;
      }
    } catch (const Stop&) {
      log::debug("tuning stops after {:.1f} s", elapsed());
    }
    for (TunedRow& row : rows_) {
      if (row.trials > 0 && !row.after && row.error.empty())
        row.error = "every config tried has failed";
    }
    return std::move(rows_);
  }

 private:
  WorkerOptions watched(WorkerOptions options) {
    options.while_waiting = [this] { report(); };
    return options;
  }

  double elapsed() const { return options_.workers.clock() - start_; }

  void report() const {
    const double seconds = elapsed();
    const bool goes_on = !options_.on_progress || options_.on_progress(rows_, seconds);
    if (!goes_on || seconds > options_.budget_seconds) throw Stop{};
  }

  static double total_weight(std::span<const Pending> rows) {
    double sum = 0;
    for (const Pending& pending : rows) sum += pending.weight;
    return sum;
  }

  /// Good enough to order the problems until they have been timed. Sets the row's error if it
  /// cannot run.
  double modelled_seconds(TunedRow& row, const Problem& problem) const {
    row.error = "no kernel family suits it";
    for (const Family* family : families_for(problem, target_)) {
      const Planned planned = plan(problem, safe_config(*family), target_);
      if (const auto* accepted = std::get_if<Plan>(&planned)) {
        row.error.clear();
        return accepted->estimated_seconds;
      }
      row.error = std::get<Refusal>(planned).reason;
    }
    return 0;
  }

  /// The weightiest first. Among equals, those that are not tuned yet, so that each run gets
  /// further.
  std::vector<Pending> order_rows() {
    constexpr size_t kRowsPerReport = 1024;
    std::vector<Pending> pending;
    for (TunedRow& row : rows_) {
      const Problem problem = tuned_problem_of(row.call);
      const size_t tried = earlier_.of(problem).size();
      row.is_tuned = tried > 0 && counts_as_tuned(tried, config_count_of(problem, target_));
      pending.push_back({&row});
      if (weighs_by_time_) {
        pending.back().weight =
            static_cast<double>(row.call.count.value_or(1)) * modelled_seconds(row, problem);
      }
      if (pending.size() % kRowsPerReport == 0) report();
    }
    std::ranges::stable_sort(
        pending, {}, [](const Pending& one) { return std::pair(-one.weight, one.row->is_tuned); });
    return pending;
  }

  /// Takes its share of the time left, or longer if its problems are not tuned by then. Returns
  /// whether there is time for another batch.
  bool tune_batch(std::span<const Pending> batch, double share, bool is_last) {
    orders_.clear();
    states_.clear();
    for (const Pending& pending : batch) add_state(*pending.row);
    if (!has_timed_ && !states_.empty()) workers_.prepare(next_unopened()->problem);

    const double start = elapsed();
    const double end = start + share * (options_.budget_seconds - start);
    halfway_ = (start + end) / 2;
    const auto has_time = [&](double until) { return elapsed() < until - seconds_for_finals(); };
    const auto goes_on = [&] {
      return has_time(options_.budget_seconds) &&
             (has_time(end) || std::ranges::any_of(states_, &ProblemState::lacks_trials));
    };
    while (goes_on() && step()) report();

    is_last |= !has_time(options_.budget_seconds);
    if (is_last) {
      workers_.cancel_compiles();
    } else {
      workers_.drain();
    }
    std::ranges::stable_sort(states_, std::greater(), [&](const auto& t) { return weight(*t); });
    for (const auto& state : states_) {
      if (state->row->after && (is_last || elapsed() < end))
        attempt(*state, [&] { state->contest->hold_final(); });
    }
    return !is_last;
  }

  void add_state(TunedRow& row) {
    auto state = std::make_unique<ProblemState>(
        ProblemState{.row = &row, .problem = tuned_problem_of(row.call)});
    state->space = space_of(state->problem, target_);
    state->modelled_seconds = modelled_seconds(row, state->problem);
    if (row.error.empty()) states_.push_back(std::move(state));
  }

  void open(ProblemState& state) {
    state.search = std::make_unique<Search>(state.space);
    state.contest = std::make_unique<Contest>(
        state.problem, target_.device.strings.type, workers_,
        [this, &state](std::vector<Record> records) { store(state, std::move(records)); });

    for (const Record& record : earlier_.of(state.problem)) {
      if (!record.failure && earlier_.condemned().contains(record.config)) continue;
      if (!state.space.forecast(record.config)) continue;
      state.contest->recall(record);
      observe(state, record);
    }
    for (const Config& config : earlier_.condemned()) state.search->forbid(config);

    const std::optional<Candidate> in_use =
        seed_from_database(*state.search, query_for(state.problem, target_), database_);
    for (const auto& other : states_) {
      if (other->row->after) state.search->offer(other->row->after->config, Search::Merit::proven);
    }
    for (const Config& config : plausible_configs(state.problem, target_))
      state.search->offer(config);
    // The config in use is timed again even if an earlier run has timed it: it sets the pace.
    if (in_use) {
      state.row->level_before = in_use->level;
      order(state, in_use->config);
    }
  }

  void observe(ProblemState& state, const Record& record) const {
    state.tried.insert(record.config);
    state.row->is_tuned |=
        counts_as_tuned(state.tried.size(), config_count_of(state.problem, target_));
    state.search->observe(record.config,
                          record.failure ? std::nullopt : std::optional(record.seconds));
  }

  void store(ProblemState& state, std::vector<Record> records) {
    for (Record& record : records) {
      record.task = task_of(state.problem);
      record.version = find_family(record.config.family)->version;
      record.revision = kernel_revision();
    }
    database_.store(target_.device, records);
    for (const Record& record : records) {
      log::debug("{:.2f} s: {}: {:.4g} s ({}) for {}", elapsed(), to_string(state.row->call),
                 record.seconds, record.method, to_string(record.config));
      observe(state, record);
      if (!record.failure) continue;
      ++state.row->failures[*record.failure];
      if (condemns_config(*record.failure)) condemn(record.config);
    }
  }

  void condemn(const Config& config) {
    earlier_.condemn(config);
    for (const auto& state : states_) {
      if (!state->search) continue;
      state->search->forbid(config);
      state->contest->disqualify(config);
      state->row->after = state->contest->leader();
    }
  }

  double weight(const ProblemState& state) const {
    return weighs_by_time_ ? state.time_spent() : 1;
  }

  double seconds_for_finals() const {
    constexpr double kLargestShare = 0.25;
    double seconds = 0.5;
    for (const auto& state : states_) {
      if (state->row->after) seconds += state->contest->seconds_for_final();
    }
    return std::min(seconds, kLargestShare * options_.budget_seconds);
  }

  /// The best use of the device (`compiled`), or of a compiler.
  CandidateTrial best_trial(bool compiled) {
    // Below this, a candidate is not worth its trial, however much of the budget is left.
    constexpr double kLeastGain = 1e-4;
    const double compile_seconds =
        compiled ? 0
                 : workers_.seconds_per_compile() / static_cast<double>(workers_.compiler_count());
    CandidateTrial best;
    for (const auto& state : states_) {
      if (!state->search || !state->row->error.empty()) continue;
      // Nothing may be stored ahead of the config in use, or it would displace that unopposed.
      if (compiled && !state->row->after && state->waiting > 0) continue;
      const auto proposal = state->search->propose([&](const Forecast& forecast) {
        return workers_.are_compiled(forecast.kernels) == compiled;
      });
      if (!proposal || (proposal->gain < kLeastGain && state->row->after && state->row->is_tuned))
        continue;
      const double seconds = compile_seconds + state->contest->seconds_for_trial();
      const double value = std::max(proposal->gain, kLeastGain) * state->search->credibility() *
                           weight(*state) / seconds;
      if (best.state == nullptr || value > best.value) best = {state.get(), *proposal, value};
    }
    return best;
  }

  void order(ProblemState& state, const Config& config) {
    const std::optional<Forecast> forecast = state.space.forecast(config);
    if (!forecast) return;
    orders_.push_back({&state, config, forecast->kernels});
    ++state.waiting;
    workers_.compile(state.problem, config);
    state.search->take(config);
  }

  /// The weightiest; null if all are open.
  ProblemState* next_unopened() const {
    ProblemState* next = nullptr;
    for (const auto& state : states_) {
      if (!state->search && (next == nullptr || weight(*state) > weight(*next))) next = state.get();
    }
    return next;
  }

  /// The same, unless too many open problems lack trials, or it is negligible beside the others and
  /// `even_negligible` is false.
  ProblemState* next_to_open(bool even_negligible) const {
    constexpr double kNegligibleShare = 1e-3;
    double heaviest = 0;
    ptrdiff_t untuned = 0;
    for (const auto& state : states_) {
      heaviest = std::max(heaviest, weight(*state));
      untuned += state->search && state->lacks_trials();
    }
    ProblemState* next = next_unopened();
    const bool wanted = next != nullptr && untuned < kMostUntunedOpen &&
                        (even_negligible || weight(*next) >= kNegligibleShare * heaviest);
    return wanted ? next : nullptr;
  }

  /// Gives the compilers work for a while, but not much more: later choices are better informed.
  void fill_orders() {
    const size_t compilers = workers_.compiler_count();
    // A CPU device stands still until the batch is done, and a short budget should yield something.
    const bool must_hurry = !workers_.compiles_while_timing() && !has_timed_;
    const size_t wanted =
        workers_.compiles_while_timing() ? compilers + 2 : (must_hurry ? 1 : 2) * compilers;
    const bool is_late = elapsed() > halfway_;
    while (workers_.backlog() < wanted && orders_.size() < 3 * wanted) {
      if (ProblemState* state = next_to_open(is_late)) {
        open(*state);
        continue;
      }
      if (must_hurry && !orders_.empty()) return;
      const CandidateTrial trial = best_trial(false);
      if (trial.state == nullptr) return;
      order(*trial.state, Config(*trial.proposal.config));
    }
  }

  /// Tries the first order that is compiled, if there is one.
  bool try_an_order() {
    std::set<const ProblemState*> blocked;
    const auto ready = std::ranges::find_if(orders_, [&](const Order& order) {
      const bool has_turn = order.state->row->after || blocked.insert(order.state).second;
      return has_turn && workers_.are_compiled(order.kernels);
    });
    if (ready == orders_.end()) return false;
    const Order order = std::move(*ready);
    orders_.erase(ready);
    --order.state->waiting;
    try_config(*order.state, order.config, true);
    return true;
  }

  /// Does the next most useful thing. Returns false if there is none.
  bool step() {
    const bool overlaps = workers_.compiles_while_timing();
    if (overlaps) {
      fill_orders();
    } else if (workers_.backlog() > 0) {
      workers_.wait_for_news();
      return true;
    }
    if (try_an_order()) return true;

    // A kernel that is compiled already costs only its trial, and keeps a waiting device busy.
    const CandidateTrial reuse = best_trial(true);
    const bool may_reuse =
        overlaps || (next_to_open(false) == nullptr && reuse.value >= best_trial(false).value);
    if (reuse.state == nullptr || !may_reuse) {
      fill_orders();
      if (!orders_.empty()) {
        if (workers_.backlog() > 0) workers_.wait_for_news();
        return true;
      }
    }
    if (const CandidateTrial trial = best_trial(true); trial.state != nullptr) {
      try_config(*trial.state, Config(*trial.proposal.config), false);
      return true;
    }
    ProblemState* state = next_unopened();
    if (state != nullptr) open(*state);
    return state != nullptr;
  }

  void try_config(ProblemState& state, const Config& config, bool is_newly_compiled) {
    state.search->take(config);
    if (earlier_.condemned().contains(config)) return;
    attempt(state, [&] {
      const std::optional<double> seconds = state.contest->enter(config);
      ++state.row->trials;
      has_timed_ |= seconds.has_value();
      if (!seconds || !state.contest->leader()) return;
      constexpr double kWorthSharing = 1.3;
      const TimedConfig& leader = *state.contest->leader();
      if (leader.config == config) share(config, Search::Merit::proven);
      if (is_newly_compiled && *seconds < kWorthSharing * leader.seconds) share_kernels(config);
    });
    if (state.lacks_trials() && state.waiting == 0) ensure_a_candidate(state);
  }

  /// The search passes over configs that launch alike or look hopeless. On a tiny problem, that
  /// could leave too few for it ever to count as tuned.
  void ensure_a_candidate(ProblemState& state) const {
    if (state.search->propose()) return;
    for (const Config& config : plausible_configs(state.problem, target_)) {
      state.search->offer(config, Search::Merit::required);
      if (state.search->propose()) return;
    }
  }

  /// One hiccup, such as a worker killed from outside, is forgiven; a second ends the problem.
  void attempt(ProblemState& state, const std::function<void()>& work) {
    for (int tries_left = 2; tries_left > 0 && state.row->error.empty(); --tries_left) {
      try {
        work();
        break;
      } catch (const TrialImpossible& impossible) {
        if (tries_left == 1) state.row->error = impossible.what();
      }
    }
    state.row->before = state.contest->before();
    state.row->after = state.contest->leader();
    state.row->noise = state.contest->noise();
  }

  void share(const Config& config, Search::Merit merit) {
    for (const auto& state : states_) {
      if (state->search) state->search->offer(config, merit);
    }
  }

  /// Offers the config wherever it needs no compiling. Some parameters, such as how a long sum is
  /// split, leave the kernel as it is; so it is also tried with each value of the leader there.
  void share_kernels(const Config& config) {
    for (const auto& state : states_) {
      const auto offer_if_compiled = [&](const Config& candidate) {
        const std::optional<Forecast> forecast = state->space.forecast(candidate);
        if (forecast && workers_.are_compiled(forecast->kernels)) state->search->offer(candidate);
      };
      if (!state->row->after) continue;
      offer_if_compiled(config);
      if (state->row->after->config.family != config.family) continue;
      Config variant = config;
      for (const auto& [name, value] : state->row->after->config.parameters) {
        const int64_t own = std::exchange(variant.parameters.at(name), value);
        if (own != value) offer_if_compiled(variant);
        variant.parameters.at(name) = own;
      }
    }
  }

  const Target& target_;
  const TuneOptions& options_;
  double start_ = options_.workers.clock();
  double halfway_ = 0;  ///< Through the time of the batch.
  Database database_;
  Workers workers_;
  std::vector<TunedRow> rows_;
  std::vector<std::unique_ptr<ProblemState>> states_;
  bool weighs_by_time_ = false;
  bool has_timed_ = false;
  EarlierRuns earlier_{options_.sources, target_.device};
  std::deque<Order> orders_;
};

}  // namespace

std::vector<TunedRow> tune(const Workload& workload, const Target& target,
                           const TuneOptions& options) {
  if (options.sources.user_dir.empty()) {
    reject("there is no folder for the results; set TEMPER_DB_DIR");
  }
  return Tuner(workload, target, options).run();
}

}  // namespace temper::impl
