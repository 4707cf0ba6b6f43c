#include "tune/warm.hpp"

#include "cli/subcommands.hpp"
#include "cli/support/progress.hpp"
#include "cli/support/workload_flags.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "os/settings.hpp"

namespace temper::impl::cli {
namespace {

Outcome warm(const WorkloadFlags& flags) {
  const std::string folder = Settings::from_environment().cache_dir;
  if (folder.empty()) reject("there is no folder for the kernel cache; set TEMPER_CACHE_DIR");
  const DeviceInfo device = named_device(flags.device);
  const Workload workload = merge_repeats(flags.workload(device, SIZE_MAX));
  Queue queue(device.id);
  Progress progress;
  const size_t compiled = precompile(workload, queue, progress.counter("kernels compiled"));
  const std::vector<KernelSpec> kernels = load_choices(workload, queue);
  // Last, since a later kernel may have pushed an earlier one out.
  for (const KernelSpec& kernel : kernels) {
    if (queue.device()->is_cached(kernel)) continue;
    fail(ErrorKind::file, "cannot write to the kernel cache in {}, or TEMPER_CACHE_MIB is too low",
         folder);
  }
  return {Json::object({{"problems", workload.size()}, {"compiled", compiled}, {"cache", folder}}),
          fmt::format("Compiled {} kernels. All {} problems are ready in {}.\n", compiled,
                      workload.size(), printable(folder))};
}

}  // namespace

void add_warm(Command temper) {
  auto flags = std::make_shared<WorkloadFlags>();
  Command command = temper.subcommand("warm", "Compile a workload's kernels ahead of time");
  flags->add_to(command);
  command.on_run([flags] { return warm(*flags); });
}

}  // namespace temper::impl::cli
