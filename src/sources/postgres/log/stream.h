// The messages of a logical replication slot, as pgoutput writes them.
#pragma once
#include <deque>

#include "sources/postgres/snapshot.h"

namespace landfall::postgres_source {
using Lsn = std::uint64_t;
std::string to_lsn_text(Lsn lsn);

// Which transactions had ended, from the text of a txid_snapshot.
class Visibility {
 public:
  explicit Visibility(std::string_view snapshot);
  [[nodiscard]] bool sees(std::uint32_t transaction) const;

 private:
  std::uint64_t first_unseen_ = 0;
  std::vector<std::uint64_t> running_;
};

// Repeats `work`, which uses `db`, for some seconds if it fails because another process has the slot.
[[nodiscard]] Result<> while_slot_is_busy(const postgres::Connection& db, const std::stop_token& stop,
                                          FunctionRef<Result<>()> work);

// Not thread safe. After a failure it is spent.
class SlotStream {
 public:
  // Waits for a while if another process has the slot.
  [[nodiscard]] static Result<SlotStream> open(const Connector& connector, const std::string& slot, Lsn from,
                                               const std::stop_token& stop);

  // Where the last `read` ended; 0 if it cannot go on from there.
  [[nodiscard]] Lsn position() const { return position_; }
  // Hands over the messages of each transaction that committed before `end` and that the snapshot sees. Returns the
  // position before the first that it does not see: a commit is in the log a moment before it shows.
  [[nodiscard]] Result<Lsn> read(Lsn end, const Visibility& snapshot, const std::stop_token& stop,
                                 FunctionRef<Result<>(std::string_view)> take);
  [[nodiscard]] Result<> confirm(Lsn position);

 private:
  SlotStream(postgres::Connection db, Lsn from) : db_(std::move(db)), position_(from) {}
  // Nothing once the server has decoded all before `end`.
  Result<std::optional<std::string>> receive(Lsn end, bool is_between_transactions, const std::stop_token& stop);
  Result<> send_status(bool wants_reply);

  postgres::Connection db_;
  Lsn position_;
  Lsn decoded_ = 0;
  Lsn confirmed_ = 0;
  std::deque<std::string> held_;  // the messages since `position_` that have been received already
};
}  // namespace landfall::postgres_source
