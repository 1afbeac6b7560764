#include "control/audit.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <ranges>

#include "base/descriptor.h"
#include "base/files.h"

namespace landfall::control {
namespace {
// Changes when the machine restarts, which is the only time that writes which were not synced are lost.
const std::string& boot_id() {
  static const std::string kId = read_file("/proc/sys/kernel/random/boot_id").value_or("unknown");
  return kId;
}

// Enough of the file's end to hold so many whole lines, if it has them.
Result<std::string> read_tail(const Descriptor& file, std::size_t lines) {
  const std::uint64_t size = file.size();
  for (std::uint64_t bytes = 1024;; bytes *= 4) {
    if (bytes >= size) return file.read_from(0);
    std::string tail = LF_TRY(file.read_from(size - bytes));
    if (std::cmp_greater(std::ranges::count(tail, '\n'), lines)) return tail.substr(tail.find('\n') + 1);
  }
}

// The length of the longest start of `text` that the file ends with, from the start of a line.
Result<std::size_t> find_overlap(const Descriptor& file, const std::string& text) {
  const std::string tail = "\n" + LF_TRY(read_tail(file, std::ranges::count(text, '\n')));
  for (std::size_t start = tail.find('\n'); start != std::string::npos; start = tail.find('\n', start + 1)) {
    if (text.starts_with(std::string_view(tail).substr(start + 1))) return tail.size() - start - 1;
  }
  LF_TRY(file.write("\n"));  // it ends in the middle of a line that is not ours
  return 0;
}
}  // namespace

struct AuditLog::Copy {
  std::int64_t written = 0;  // lines
  std::int64_t synced = 0;
  std::string boot;  // of the machine that wrote the others
};

Result<AuditHead> AuditLog::read_head() {
  const auto rows =
      LF_TRY(store_.database().query("SELECT sequence, hash FROM audit_head WHERE estate = ?", {store_.estate()}));
  return rows.empty() ? AuditHead() : AuditHead{std::stoll(rows[0][0]), rows[0][1]};
}

Result<> AuditLog::add_line(const std::string& line, const AuditHead& head) {
  Database& database = store_.database();
  LF_TRY(database.execute("INSERT INTO audit_lines VALUES (?,?,?)", {store_.estate(), head.sequence, line}));
  return database.execute(
      "INSERT INTO audit_head VALUES (?,?,?) "
      "ON CONFLICT (estate) DO UPDATE SET sequence = excluded.sequence, hash = excluded.hash",
      {head.sequence, head.hash, store_.estate()});
}

Result<AuditLog::Copy> AuditLog::read_copy() {
  const auto rows = LF_TRY(
      store_.database().query("SELECT written, synced, boot FROM audit_copies WHERE estate = ? AND workspace = ?",
                              {store_.estate(), workspace_}));
  return rows.empty() ? Copy() : Copy{std::stoll(rows[0][0]), std::stoll(rows[0][1]), rows[0][2]};
}

Result<> AuditLog::write_copy(const Copy& copy) {
  return store_.database().execute(
      "INSERT INTO audit_copies VALUES (?,?,?,?,?) ON CONFLICT (estate, workspace) "
      "DO UPDATE SET written = excluded.written, synced = excluded.synced, boot = excluded.boot",
      {store_.estate(), workspace_, copy.written, copy.synced, boot_id()});
}

// The file or the store may have lost the last lines, which were of operations that changed nothing. Each gets from the
// other what it lacks, but never a line that the file had synced.
Result<> AuditLog::recover_from_restart() {
  Copy copy = LF_TRY(read_copy());
  if (copy.boot == boot_id()) return {};
  AuditHead head = LF_TRY(read_head());
  copy.written = copy.synced;
  std::ifstream file(path_);
  for (std::int64_t number = 1; true; ++number) {
    std::string line;
    if (!std::getline(file, line) || file.eof()) break;
    const std::optional<AuditLink> link = number > copy.synced ? read_audit_link(line) : std::nullopt;
    if (!link || link->head.sequence != copy.written + 1) continue;
    if (link->follows(head)) {
      head = link->head;
      LF_TRY(add_line(line, head));
    }
    copy.written = std::min(link->head.sequence, head.sequence);
  }
  return write_copy(copy);
}

// A process that died here may have written some of the lines already.
Result<> AuditLog::bring_file_up_to_date(Durable durable) {
  constexpr std::int64_t kLinesAtOnce = 10'000;
  const Descriptor file = LF_TRY(Descriptor::open(path_, O_RDWR | O_APPEND | O_CREAT));
  Copy copy = LF_TRY(read_copy());
  for (bool has_more = true; has_more;) {
    const auto rows = LF_TRY(store_.database().query(
        "SELECT sequence, line FROM audit_lines WHERE estate = ? AND sequence > ? ORDER BY sequence LIMIT ?",
        {store_.estate(), copy.written, kLinesAtOnce}));
    if (rows.empty()) break;
    std::string text;
    for (const Database::Row& row : rows) text.append(row[1]).append("\n");
    LF_TRY(file.write(std::string_view(text).substr(LF_TRY(find_overlap(file, text)))));
    copy.written = std::stoll(rows.back()[0]);
    has_more = std::cmp_equal(rows.size(), kLinesAtOnce);
  }
  if (durable == Durable::kYes) {
    if (fdatasync(file.number()) != 0) return system_failure(std::format("write the audit log \"{}\"", path_));
    copy.synced = copy.written;
  }
  return write_copy(copy);
}

Result<> AuditLog::append(const AuditRecord& record, Durable durable) {
  LF_TRY(store_.database().transaction(durable, [&]() -> Result<> {
    LF_TRY(recover_from_restart());
    AuditHead head = LF_TRY(read_head());
    const std::string line = next_audit_line(record, head);
    return add_line(line, head);
  }));
  return store_.database().transaction(Durable::kNo, [&] { return bring_file_up_to_date(durable); });
}

Result<AuditHead> AuditLog::verify() {
  AuditHead head;
  Result<> verified;
  LF_TRY(store_.database().transaction(Durable::kNo, [&]() -> Result<> {
    LF_TRY(recover_from_restart());
    LF_TRY(bring_file_up_to_date(Durable::kYes));
    head = LF_TRY(read_head());
    verified = verify_audit_chain(path_, head);
    return {};
  }));
  LF_TRY(verified);
  return head;
}

Result<std::vector<std::string>> AuditLog::last_lines(std::size_t most) {
  LF_TRY(store_.database().transaction(Durable::kNo, [&] {
    return recover_from_restart().and_then([&] { return bring_file_up_to_date(Durable::kNo); });
  }));
  const std::string tail = LF_TRY(read_tail(LF_TRY(Descriptor::open(path_, O_RDONLY)), most));
  auto lines = tail | std::views::split('\n') | std::ranges::to<std::vector<std::string>>();
  std::erase(lines, "");
  return lines | std::views::drop(lines.size() - std::min(most, lines.size())) | std::ranges::to<std::vector>();
}
}  // namespace landfall::control
