#pragma once

#include "families/family.hpp"

namespace temper::impl::factor {

bool has_job(const Problem& problem, Factorization::Job job);

/// With what kernels/factor/matrix.h needs: the buffer `a`, which is in this slot, and its sizes.
Launch launch_on(std::string_view kernel, const Problem& problem, Slot slot, int64_t group_size,
                 int64_t local_bytes = 0);

/// The parameters of the panel family; panel.cpp says what each means.
struct Sharing {
  int64_t threads, item_rows, by_launches = 0;
};

/// For a panel that is held in registers. Each has at most 64 columns.
Planned plan_lu_in_registers(const Problem& problem, const Sharing& sharing, const Target& target);
Planned plan_cholesky_in_registers(const Problem& problem, const Sharing& sharing,
                                   const Target& target);
Planned plan_qr_in_registers(const Problem& problem, const Sharing& sharing, const Target& target);

/// launch_on for a panel, with its pivots, tau and info.
Launch panel_launch(std::string_view kernel, const Problem& problem, int64_t group_size,
                    int64_t local_bytes);

}  // namespace temper::impl::factor
