// A child that sends its arguments, and then each message back until one says "exit" or "crash".

#include "os/child_process.hpp"
#include "os/terminal.hpp"

int main(int argc, char** argv) {
  using namespace temper::impl;
  const Channel parent = join_parent();
  const std::vector<std::string> words = begin_command(argc, argv);
  for (const std::string& word : std::span(words).subspan(1)) parent.send(word);
  while (const std::optional<std::string> message = parent.receive()) {
    if (message == "exit") return 7;
    if (message == "crash") reinterpret_cast<void (*)()>(message->size())();
    parent.send(*message);
  }
}
