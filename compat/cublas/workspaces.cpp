#include "compat/cublas/workspaces.hpp"

#include <unordered_map>

#include "compat/cublas/routines.hpp"

namespace temper::cublas_face {
namespace {

struct Workspaces {
  std::mutex mutex;
  std::unordered_map<void*, Workspace> by_handle;
};

/// Never destroyed, because a program may destroy its handles in its own destructors.
Workspaces& workspaces() {
  static auto& all = *new Workspaces;
  return all;
}

}  // namespace

Workspace workspace_of(void* handle) {
  const std::lock_guard lock(workspaces().mutex);
  const auto found = workspaces().by_handle.find(handle);
  return found != workspaces().by_handle.end() ? found->second : Workspace{};
}

Status note_workspace(CublasCall& call) {
  const std::lock_guard lock(workspaces().mutex);
  workspaces().by_handle[call.handle()] = {call.next_pointer(),
                                           static_cast<size_t>(call.next_long())};
  return kLeftToCublas;
}

Status forget_workspace(CublasCall& call) {
  const std::lock_guard lock(workspaces().mutex);
  workspaces().by_handle.erase(call.handle());
  return kLeftToCublas;
}

}  // namespace temper::cublas_face
