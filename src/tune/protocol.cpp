#include "tune/protocol.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <sstream>
#include <string_view>
#include <type_traits>

namespace temper::impl {
namespace {

constexpr size_t kLongestText = 16384;

template <typename Head>
void send_packet(int socket, const Head& head, std::string_view text) {
  static_assert(std::is_trivially_copyable_v<Head>);
  std::string packet(reinterpret_cast<const char*>(&head), sizeof head);
  packet += text.substr(0, kLongestText);
  TEMP_FAILURE_RETRY(send(socket, packet.data(), packet.size(), MSG_NOSIGNAL));
}

template <typename Head>
bool receive_packet(int socket, Head& head, std::string& text) {
  std::array<char, sizeof(Head) + kLongestText> packet;
  const ssize_t size = TEMP_FAILURE_RETRY(recv(socket, packet.data(), packet.size(), 0));
  if (size < static_cast<ssize_t>(sizeof head)) return false;
  std::memcpy(&head, packet.data(), sizeof head);
  text.assign(packet.data() + sizeof head, packet.data() + size);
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

void send_message(int socket, const Request& request) {
  // Formulas are pointers, so they go as text.
  std::ostringstream text;
  for_each_formula(request.head.problem, [&](Formula formula) { text << formula; });
  send_packet(socket, request.head, text.str() + to_string(request.config));
}

void send_message(int socket, const Reply& reply) {
  send_packet(socket, reply.head, reply.message);
}

std::optional<Request> receive_request(int socket) {
  Request::Head head;
  std::string text;
  if (!receive_packet(socket, head, text)) return std::nullopt;
  std::istringstream words(text);
  for_each_formula(head.problem, [&](Formula& formula) { words >> formula; });
  head.problem.keys = nullptr;  // A worker never asks the database.
  return Request{head, read_config(words)};
}

std::optional<Reply> receive_reply(int socket) {
  Reply reply;
  if (!receive_packet(socket, reply.head, reply.message)) return std::nullopt;
  return reply;
}

}  // namespace temper::impl
