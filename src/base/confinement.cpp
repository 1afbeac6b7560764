#include "base/confinement.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

namespace landfall {
namespace {
#ifdef __aarch64__
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
constexpr std::uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#endif
constexpr std::uint32_t kFchmodat2 = 452;  // newer than Debian's headers
constexpr std::uint32_t kFirstCallOfOtherAbi = 0x40000000;

// What Landlock leaves open: sockets, signals, the attributes of files, and on older kernels truncation.
constexpr auto kRefusedCalls = std::to_array<std::uint32_t>({
    SYS_socket,
    SYS_io_uring_setup,
    SYS_kill,
    SYS_pidfd_send_signal,
    SYS_rt_sigqueueinfo,
    SYS_truncate,
    SYS_fchmodat,
    SYS_fchownat,
    SYS_keyctl,
    SYS_tgkill,
    SYS_tkill,
    SYS_rt_tgsigqueueinfo,
    SYS_setxattr,
    SYS_lsetxattr,
    kFchmodat2,
#ifndef __aarch64__
    SYS_chmod,
    SYS_chown,
    SYS_lchown,
#endif
});

constexpr auto kCallFilter = [] {
  constexpr std::size_t kLength = kRefusedCalls.size() + 6;
  std::array<sock_filter, kLength> filter{};
  std::size_t at = 0;
  const auto add = [&](std::uint16_t code, std::uint32_t value) { filter.at(at++) = {code, 0, 0, value}; };
  const auto refuse_if = [&](std::uint16_t test, std::uint32_t value, bool outcome = true) {
    const auto to_refusal = static_cast<std::uint8_t>(kLength - at - 2);
    add(BPF_JMP | test | BPF_K, value);
    (outcome ? filter.at(at - 1).jt : filter.at(at - 1).jf) = to_refusal;
  };
  add(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch));
  refuse_if(BPF_JEQ, kArchitecture, false);
  add(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr));
  refuse_if(BPF_JGE, kFirstCallOfOtherAbi);
  for (const std::uint32_t call : kRefusedCalls) refuse_if(BPF_JEQ, call);
  add(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  add(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES);
  return filter;
}();
}  // namespace

Result<Descriptor> make_confinement(std::span<const std::string> readable) {
  const landlock_ruleset_attr everything{.handled_access_fs = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1};
  Descriptor rules = LF_TRY(Descriptor::adopt(
      static_cast<int>(syscall(SYS_landlock_create_ruleset, &everything, sizeof everything, 0)), "use Landlock"));
  for (const std::string& path : readable) {
    const Result<Descriptor> opened = Descriptor::open(path, O_PATH);
    if (!opened) continue;
    landlock_path_beneath_attr rule{LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE, opened->number()};
    if (std::filesystem::is_directory(path)) rule.allowed_access |= LANDLOCK_ACCESS_FS_READ_DIR;
    if (syscall(SYS_landlock_add_rule, rules.number(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
      return system_failure(std::format("allow reading \"{}\"", path));
  }
  return rules;
}

bool confine_this_process(const Descriptor& confinement) {
  auto filter = kCallFilter;
  const sock_fprog program{static_cast<std::uint16_t>(filter.size()), filter.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_landlock_restrict_self, confinement.number(), 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}
}  // namespace landfall
