#include "os/child_process.hpp"
#include "os/native_files.hpp"

// Each message follows its length.
namespace temper::impl {
namespace {

bool fill(FileHandle input, std::span<char> bytes) {
  while (!bytes.empty()) {
    const int64_t count = native::read(input, bytes);
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

}  // namespace

void Channel::send(std::string_view message) const {
  const auto size = static_cast<uint32_t>(message.size());
  // In one write, so that a sender that is stopped never leaves its reader waiting for the rest.
  write(std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message));
}

std::optional<std::string> Channel::receive() const {
  uint32_t size = 0;
  if (!fill(handles_.input, {reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
  std::string message(size, '\0');
  if (!fill(handles_.input, message)) return std::nullopt;
  return message;
}

}  // namespace temper::impl
