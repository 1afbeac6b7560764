#include "base/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace landfall {
Result<Descriptor> Descriptor::open(const std::string& path, int flags) {
  const int number = ::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (number < 0) return system_failure(std::format("open \"{}\"", path));
  return Descriptor(number);
}

Result<Descriptor> Descriptor::nameless(const std::string& folder) {
  std::string path = folder + "/landfall-XXXXXX";
  const int number = ::mkostemp(path.data(), O_CLOEXEC);
  if (number < 0) return system_failure(std::format("create a temporary file in \"{}\"", folder));
  ::unlink(path.c_str());
  return Descriptor(number);
}

Result<Descriptor> Descriptor::adopt(int number, std::string_view action) {
  if (number < 0) return system_failure(action);
  return Descriptor(number);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Result<> Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    if (written < 0) return system_failure("write to a file");
    bytes.remove_prefix(written);
  }
  return {};
}

Result<> Descriptor::read_at(std::uint64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = TEMP_FAILURE_RETRY(::pread(number_, bytes.data(), bytes.size(), offset));
    if (got < 0) return system_failure("read a file");
    if (got == 0) return fail(Failure::kFailed, "could not read a file: it ends early");
    bytes = bytes.subspan(got);
    offset += got;
  }
  return {};
}

Result<std::string> Descriptor::read_from(std::uint64_t offset) const {
  std::string text(std::max(size(), offset) - offset, '\0');
  LF_TRY(read_at(offset, text));
  return text;
}

std::uint64_t Descriptor::size() const {
  struct stat status{};
  ::fstat(number_, &status);
  return status.st_size;
}

std::unexpected<Error> system_failure(std::string_view action) {
  const std::error_code code(errno, std::generic_category());
  return fail(Failure::kFailed, "could not {}: {}", action, code.message());
}
}  // namespace landfall
