#include "os/child_process.hpp"

#include <fmt/core.h>

#include <array>
#include <system_error>

#include "os/native_files.hpp"
#include "os/windows/win32.hpp"

// Windows' own tools stop a process with this, though it is in no header.
extern "C" LONG NTAPI NtSuspendProcess(HANDLE process);

// A child's standard input is the pipe from its parent. The first message names its other handles.
namespace temper::impl {
namespace {

/// What Task Manager and taskkill make a process exit with.
constexpr DWORD kKilled = 1;

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(native::last_error());
}

OwnedHandle owned(HANDLE handle) {
  require(handle != nullptr && handle != INVALID_HANDLE_VALUE);
  return OwnedHandle(handle);
}

struct Pipe {
  Pipe() {
    constexpr DWORD kBufferBytes = 128 * kKiB;  // No message has to wait for its reader.
    std::array<HANDLE, 2> ends = {};
    require(CreatePipe(&ends[0], &ends[1], nullptr, kBufferBytes));
    input.reset(ends[0]);
    output.reset(ends[1]);
  }
  OwnedHandle input, output;
};

/// Null if it fails.
HANDLE copy_for(HANDLE process, HANDLE handle, bool is_inherited = false) {
  HANDLE copy = nullptr;
  DuplicateHandle(GetCurrentProcess(), handle, process, &copy, 0, is_inherited,
                  DUPLICATE_SAME_ACCESS);
  return copy;
}

OwnedHandle inheritable(HANDLE handle) {
  return owned(copy_for(GetCurrentProcess(), handle, /*is_inherited=*/true));
}

OwnedHandle destination_of(ChildProcess::Output output) {
  HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);  // A program with windows may have none.
  if (output == ChildProcess::Output::to_standard_error && errors != nullptr) {
    return inheritable(errors);
  }
  return inheritable(owned(CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_WRITE, nullptr,
                                       OPEN_EXISTING, 0, nullptr))
                         .get());
}

/// For CommandLineToArgvW, to which backslashes are special only before a quotation mark.
std::string command_line_of(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) {
    line += line.empty() ? "\"" : " \"";
    size_t backslashes = 0;
    for (const char c : word) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return line;
}

/// Starts it suspended, with no handles but these two.
PROCESS_INFORMATION start(const std::vector<std::string>& command, HANDLE input, HANDLE output) {
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup = {
      .StartupInfo = {.cb = sizeof(STARTUPINFOEXW),
                      .dwFlags = STARTF_USESTDHANDLES,
                      .hStdInput = input,
                      .hStdOutput = output,
                      .hStdError = output},
      .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  require(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size));
  std::array inherited = {input, output};
  require(UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                    static_cast<void*>(inherited.data()), sizeof inherited, nullptr,
                                    nullptr));
  PROCESS_INFORMATION started = {};
  // Without a console, it is out of reach of Ctrl-C and opens no window.
  const bool has_started = CreateProcessW(
      to_utf16(command.at(0)).c_str(), to_utf16(command_line_of(command)).data(), nullptr, nullptr,
      TRUE, CREATE_SUSPENDED | DETACHED_PROCESS | EXTENDED_STARTUPINFO_PRESENT, nullptr, nullptr,
      &startup.StartupInfo, &started);
  const std::error_code cause = native::last_error();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (!has_started) throw std::system_error(cause);
  return started;
}

/// Windows kills the processes in this job when its handle closes, as it does if this process dies.
OwnedHandle make_job() {
  OwnedHandle job = owned(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  require(SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                  sizeof limits));
  return job;
}

}  // namespace

void Channel::write(std::string_view bytes) const {
  DWORD count = 0;
  WriteFile(as_handle(handles_.output), bytes.data(), static_cast<DWORD>(bytes.size()), &count,
            nullptr);
  if (handles_.sent != 0) SetEvent(as_handle(handles_.sent));
}

bool Channel::is_ready() const {
  DWORD count = 0;
  return !PeekNamedPipe(as_handle(handles_.input), nullptr, 0, nullptr, &count, nullptr) ||
         count > 0;
}

Channel join_parent() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  Channel::Handles handles = {.input = as_number(GetStdHandle(STD_INPUT_HANDLE))};
  Channel::Handles named;
  if (native::read(handles.input, {reinterpret_cast<char*>(&named), sizeof named}) ==
      sizeof named) {
    handles.output = named.output;
    handles.sent = named.sent;
  }
  return Channel(handles);
}

struct ChildProcess::State {
  OwnedHandle job = make_job();
  OwnedHandle sent = owned(CreateEventW(nullptr, FALSE, FALSE, nullptr));
  OwnedHandle input, output, process;
};

ChildProcess::ChildProcess(const std::vector<std::string>& command, Output output)
    : state_(std::make_unique<State>()) {
  Pipe to_child, from_child;
  const PROCESS_INFORMATION started =
      start(command, inheritable(to_child.input.get()).get(), destination_of(output).get());
  const OwnedHandle thread(started.hThread);
  state_->process.reset(started.hProcess);
  if (!AssignProcessToJobObject(state_->job.get(), started.hProcess)) {
    const std::error_code cause = native::last_error();
    kill();
    throw std::system_error(cause);
  }
  const Channel::Handles named = {
      .output = as_number(copy_for(started.hProcess, from_child.output.get())),
      .sent = as_number(copy_for(started.hProcess, state_->sent.get()))};
  DWORD count = 0;
  require(named.output != 0 && named.sent != 0 &&
          WriteFile(to_child.output.get(), &named, sizeof named, &count, nullptr));
  state_->input = std::move(from_child.input);
  state_->output = std::move(to_child.output);
  ResumeThread(thread.get());
}

ChildProcess::~ChildProcess() {
  kill();
  WaitForSingleObject(state_->process.get(), INFINITE);
}

Channel ChildProcess::channel() const {
  return Channel(
      {.input = as_number(state_->input.get()), .output = as_number(state_->output.get())});
}

void ChildProcess::kill() const { TerminateProcess(state_->process.get(), kKilled); }

void ChildProcess::halt() const { NtSuspendProcess(state_->process.get()); }

// Windows tells no parent of that.
std::optional<bool> ChildProcess::change_of_state() const { return std::nullopt; }

ChildProcess::Ending ChildProcess::wait() {
  WaitForSingleObject(state_->process.get(), INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(state_->process.get(), &status);
  // PowerShell's Stop-Process uses -1.
  const bool is_from_outside = status == kKilled || status == MAXDWORD || status == CONTROL_C_EXIT;
  constexpr DWORD kFirstException = 0x80000000;
  if (status >= kFirstException) {
    return {std::nullopt, fmt::format("died: exception {:#x}", status), is_from_outside};
  }
  return {static_cast<int>(status), fmt::format("exited with {}", status), is_from_outside};
}

void ChildProcess::wait_for_any(std::span<const ChildProcess* const> children, double seconds) {
  const auto milliseconds = static_cast<DWORD>(1000 * seconds);
  if (children.empty()) return Sleep(milliseconds);
  std::vector<HANDLE> events;
  events.reserve(children.size());
  for (const ChildProcess* child : children) events.push_back(child->state_->sent.get());
  WaitForMultipleObjects(static_cast<DWORD>(events.size()), events.data(), FALSE, milliseconds);
}

}  // namespace temper::impl
