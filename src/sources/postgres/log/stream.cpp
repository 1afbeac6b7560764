#include "sources/postgres/log/stream.h"

#include <thread>

#include "base/cancellation.h"
#include "base/stopwatch.h"
#include "sources/live/logs.h"
#include "sources/live/wire_reader.h"

namespace landfall::postgres_source {
std::string to_lsn_text(Lsn lsn) { return std::format("{:X}/{:X}", lsn >> 32, lsn & 0xFFFF'FFFF); }

Visibility::Visibility(std::string_view snapshot) {
  snapshot.remove_prefix(snapshot.find(':') + 1);
  first_unseen_ = live::count_in(snapshot);
  for (const auto number : std::views::split(snapshot.substr(snapshot.find(':') + 1), ','))
    running_.push_back(live::count_in(std::string_view(number)));
}

// The log has only the low half of each number, which is never more than 2^31 away.
bool Visibility::sees(std::uint32_t transaction) const {
  const auto ahead = static_cast<std::int32_t>(transaction - static_cast<std::uint32_t>(first_unseen_));
  return ahead < 0 && !std::ranges::contains(running_, first_unseen_ + ahead);
}

Result<SlotStream> SlotStream::open(const Connector& connector, const std::string& slot, Lsn from,
                                    const std::stop_token& stop) {
  postgres::Connection db = LF_TRY(connector.connect_for_replication());
  // The stream is not read while rows are being written.
  LF_TRY(db.execute("SET wal_sender_timeout = 0"));
  LF_TRY(while_slot_is_busy(db, stop, [&] {
    return db.execute(
        std::format("START_REPLICATION SLOT {} LOGICAL {} (proto_version '1', publication_names 'landfall')", slot,
                    to_lsn_text(from)));
  }));
  return SlotStream(std::move(db), from);
}

Result<> while_slot_is_busy(const postgres::Connection& db, const std::stop_token& stop, FunctionRef<Result<>()> work) {
  constexpr double kLongestWait = 15;
  for (const Stopwatch waited;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    Result<> done = work();
    if (done || db.last_error().state != "55006" || waited.seconds() > kLongestWait) return done;
    LF_TRY(check_stop(stop));
  }
}

Result<> SlotStream::send_status(bool wants_reply) {
  // What has been written, flushed and applied, and then the time, which only statistics use.
  std::string message = "r";
  for (const std::uint64_t number : {confirmed_, confirmed_, confirmed_, Lsn{0}}) {
    for (int shift = 56; shift >= 0; shift -= 8) message += static_cast<char>(number >> shift);
  }
  return db_.send_copy_message(message + (wants_reply ? '\1' : '\0'));
}

Result<> SlotStream::confirm(Lsn position) {
  confirmed_ = position;
  return send_status(false);
}

Result<std::optional<std::string>> SlotStream::receive(Lsn end, bool is_between_transactions,
                                                       const std::stop_token& stop) {
  constexpr std::size_t kDataHeadBytes = 25;
  while (!is_between_transactions || decoded_ < end) {
    LF_TRY(check_stop(stop));
    std::optional<std::string> message = LF_TRY(db_.receive_copy_message(std::chrono::milliseconds(10)));
    if (!message) {
      LF_TRY(send_status(true));
    } else if (message->starts_with('w') && message->size() > kDataHeadBytes) {
      return std::move(message->erase(0, kDataHeadBytes));
    } else if (message->starts_with('k')) {
      decoded_ = std::max(decoded_, live::WireReader(std::string_view(*message).substr(1)).big_endian(8));
    }
  }
  return std::nullopt;
}

Result<Lsn> SlotStream::read(Lsn end, const Visibility& snapshot, const std::stop_token& stop,
                             FunctionRef<Result<>(std::string_view)> take) {
  constexpr std::size_t kMostHeldBytes = std::size_t{64} << 20;
  const Lsn from = std::exchange(position_, 0);
  std::deque<std::string> earlier = std::exchange(held_, {});
  std::size_t held_bytes = 0;
  std::optional<Lsn> first_unseen;
  bool is_between_transactions = true;
  bool is_seen = true;
  while (true) {
    std::optional<std::string> message;
    if (earlier.empty()) {
      message = LF_TRY(receive(end, is_between_transactions, stop));
    } else {
      message = std::move(earlier.front());
      earlier.pop_front();
    }
    if (!message) break;
    live::WireReader reader(*message);
    const char kind = reader.letter();
    if (kind == 'B') {
      const Lsn commit = reader.big_endian(8);
      if (commit >= end) {
        held_.push_back(*std::move(message));
        held_.append_range(earlier);
        break;
      }
      reader.bytes(8);
      is_seen = snapshot.sees(reader.big_endian(4));
      if (!is_seen && !first_unseen) first_unseen = commit;
    }
    if (kind == 'B' || kind == 'C') is_between_transactions = kind == 'C';
    // A table is described once, and later transactions rely on that.
    if (is_seen || kind == 'R') LF_TRY(take(*message));
    if (!first_unseen) continue;
    held_bytes += message->size();
    if (held_bytes <= kMostHeldBytes) held_.push_back(*std::move(message));
  }
  const Lsn reached = std::max(from, first_unseen.value_or(end));
  if (held_bytes <= kMostHeldBytes) position_ = reached;
  return reached;
}
}  // namespace landfall::postgres_source
