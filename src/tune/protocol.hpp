#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/config.hpp"
#include "database/store/record.hpp"
#include "os/child_process.hpp"
#include "problems/problem.hpp"

// What the tuner and its workers say to each other. Both ends are the same build of Temper, so
// plain structs cross as bytes.

namespace temper::impl {

struct Request {
  enum class Kind : uint8_t {
    prepare,  ///< Make the operands, and compile the kernels that verify results.
    compile,  ///< Put the kernel of launch `number` in the disk cache.
    check,    ///< Run once, verify the result, and say how long the run took.
    time,     ///< Time a round of `number` calls.
  };
  struct Head {
    Kind kind = Kind::check;
    Problem problem;
    int64_t number = 0;
  };

  Head head;
  Config config;
};

/// A request gets several. The last to arrive tells whom to blame if the worker dies or hangs.
struct Reply {
  enum class Kind : uint8_t {
    building,  ///< The device is open and the operands are there.
    running,   ///< The kernels are loaded.
    done,
    failed,  ///< The config's fault.
    unable,  ///< Not the config's fault: no device, or no memory for the operands.
  };
  struct Head {
    Kind kind = Kind::done;
    Failure failure = Failure::launch;
    double seconds = 0;
  };

  Head head;
  std::string message;

  bool is_last() const { return head.kind >= Kind::done; }
};

void send_message(const Channel& channel, const Request& request);
void send_message(const Channel& channel, const Reply& reply);
std::optional<Request> receive_request(const Channel& channel);
std::optional<Reply> receive_reply(const Channel& channel);

}  // namespace temper::impl
