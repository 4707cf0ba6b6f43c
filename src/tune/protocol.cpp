#include "tune/protocol.hpp"

#include <cstring>
#include <sstream>
#include <string_view>
#include <type_traits>

namespace temper::impl {
namespace {

constexpr size_t kLongestText = 16384;

template <typename Head>
void send_packet(const Channel& channel, const Head& head, std::string_view text) {
  static_assert(std::is_trivially_copyable_v<Head>);
  std::string packet(reinterpret_cast<const char*>(&head), sizeof head);
  packet += text.substr(0, kLongestText);
  channel.send(packet);
}

template <typename Head>
bool receive_packet(const Channel& channel, Head& head, std::string& text) {
  const std::optional<std::string> packet = channel.receive();
  if (!packet || packet->size() < sizeof head) return false;
  std::memcpy(&head, packet->data(), sizeof head);
  text = packet->substr(sizeof head);
  return true;
}

/// The inverse of to_string, for the names that families use.
Config read_config(std::istream& words) {
  Config config;
  words >> config.family;
  for (std::string name; std::getline(words >> std::ws, name, '=');) {
    words >> config.parameters[name];
  }
  return config;
}

}  // namespace

void send_message(const Channel& channel, const Request& request) {
  // Formulas are pointers, so they go as text.
  std::ostringstream text;
  for_each_formula(request.head.problem, [&](Formula formula) { text << formula; });
  send_packet(channel, request.head, text.str() + to_string(request.config));
}

void send_message(const Channel& channel, const Reply& reply) {
  send_packet(channel, reply.head, reply.message);
}

std::optional<Request> receive_request(const Channel& channel) {
  Request::Head head;
  std::string text;
  if (!receive_packet(channel, head, text)) return std::nullopt;
  std::istringstream words(text);
  for_each_formula(head.problem, [&](Formula& formula) { words >> formula; });
  head.problem.keys = nullptr;  // A worker never asks the database.
  return Request{head, read_config(words)};
}

std::optional<Reply> receive_reply(const Channel& channel) {
  Reply reply;
  if (!receive_packet(channel, reply.head, reply.message)) return std::nullopt;
  return reply;
}

}  // namespace temper::impl
