#include "os/windows/access_rights.hpp"

#include <aclapi.h>

#include <array>

namespace temper::impl {
namespace {

/// The structs of Windows' security interface are followed by ids of varying length.
template <typename Struct>
struct WithRoomForId {
  Struct head;
  std::array<char, sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE> room;
};

PSID this_user() {
  static PSID const user = [] {
    static WithRoomForId<TOKEN_USER> found = {};
    HANDLE opened = nullptr;
    OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &opened);
    const OwnedHandle token(opened);
    DWORD size = 0;
    GetTokenInformation(token.get(), TokenUser, &found, sizeof found, &size);
    return found.head.User.Sid;
  }();
  return user;
}

bool is_trusted(PSID id) {
  return id != nullptr && (EqualSid(id, this_user()) || IsWellKnownSid(id, WinLocalSystemSid) ||
                           IsWellKnownSid(id, WinBuiltinAdministratorsSid));
}

bool lets_others_write(ACL& list) {
  constexpr ACCESS_MASK kWriting =
      FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
  for (DWORD i = 0; i < list.AceCount; ++i) {
    void* found = nullptr;
    if (!GetAce(&list, i, &found)) return true;
    auto& entry = *static_cast<ACCESS_ALLOWED_ACE*>(found);
    if (entry.Header.AceType == ACCESS_DENIED_ACE_TYPE || (entry.Mask & kWriting) == 0) continue;
    if (entry.Header.AceType != ACCESS_ALLOWED_ACE_TYPE || !is_trusted(&entry.SidStart))
      return true;
  }
  return false;
}

}  // namespace

SECURITY_ATTRIBUTES* private_access() {
  static SECURITY_ATTRIBUTES attributes = [] {
    static WithRoomForId<ACL> list;
    InitializeAcl(&list.head, sizeof list, ACL_REVISION);
    AddAccessAllowedAceEx(&list.head, ACL_REVISION, OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE,
                          FILE_ALL_ACCESS, this_user());
    static SECURITY_DESCRIPTOR descriptor;
    InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION);
    SetSecurityDescriptorDacl(&descriptor, TRUE, &list.head, FALSE);
    // Or the folder's list would be added to this one.
    SetSecurityDescriptorControl(&descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED);
    return SECURITY_ATTRIBUTES{sizeof(SECURITY_ATTRIBUTES), &descriptor, FALSE};
  }();
  return &attributes;
}

bool has_only_trusted_writers(HANDLE file) {
  PSID owner = nullptr;
  ACL* list = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION,
                  &owner, nullptr, &list, nullptr, &descriptor);
  // Without a list, anyone may write.
  const bool result = is_trusted(owner) && list != nullptr && !lets_others_write(*list);
  LocalFree(descriptor);
  return result;
}

}  // namespace temper::impl
