#include "cli/db/shared.hpp"
#include "cli/subcommands.hpp"
#include "cli/support/table.hpp"
#include "core/error.hpp"

namespace temper::impl::cli {

void add_identify(Command temper) {
  auto flags = std::make_shared<DescriptionFlags>();
  Command command =
      temper.subcommand("identify", "Say what a device is, from its driver's strings");
  flags->add_to(command);
  command.on_run([flags] {
    if (!flags->given()) reject("identify needs a description of a device, such as --name");
    const DeviceInfo device = flags->device();
    Identity identity = identify(device.strings);
    identity.model = model_of(identity, device.limits);
    const Table table = {.columns = {{}, {}},
                         .rows = {{"vendor", identity.vendor},
                                  {"type", std::string(name_of(identity.type))},
                                  {"architecture", identity.architecture},
                                  {"model", identity.model},
                                  {"runtime", identity.runtime}}};
    return Outcome{identity_json(identity), to_string(table)};
  });
}

}  // namespace temper::impl::cli
