#include "support/caller.hpp"

namespace temper::testing {

int number_of(const std::string& device_id) {
  return std::stoi(device_id.substr(device_id.find(':') + 1));
}

std::unique_ptr<Caller> caller_on(const std::string& device_id) {
  const int number = number_of(device_id);
  return device_id.starts_with("cuda") ? cuda_caller(number) : opencl_caller({number});
}

Gate::Gate(Caller& caller, std::chrono::seconds patience) : pending_(caller.start_work()) {
  opened_on_request_ =
      std::async(std::launch::async, [this, patience, request = request_.get_future()] {
        const bool requested = request.wait_for(patience) == std::future_status::ready;
        pending_.finish();
        return requested;
      });
}

bool Gate::open() {
  if (!opened_on_request_.valid()) return false;
  request_.set_value();
  return opened_on_request_.get();
}

}  // namespace temper::testing
