// What a model has proposed in a run. A draft never changes once it is made; only its state does.
#pragma once
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "base/result.h"

namespace landfall::operations {
class Migration;

struct Draft {
  enum class Kind : std::uint8_t {
    kRewrite,      // of a view, routine, trigger or type; accepted, it is an override
    kDdl,          // for the staging schemas
    kType,         // of a column, for the next run
    kApplication,  // a change to one file of an application
  };
  static constexpr std::array<std::string_view, 4> kKindNames = {"rewrite", "ddl", "type", "application"};

  enum class State : std::uint8_t { kWaiting, kFailed, kSuperseded, kAccepted, kRejected };
  static constexpr std::array<std::string_view, 5> kStateNames = {"waiting", "failed", "superseded", "accepted",
                                                                  "rejected"};

  std::string id;  // "d1", "d2", ...
  Kind kind = Kind::kRewrite;
  State state = State::kWaiting;
  std::string object;       // its name in the source, or a file's path
  std::string object_kind;  // "function", ...
  std::string source_hash;  // of what it replaces
  std::string source;       // the original's text, for the reviewer
  std::string text;         // SQL, or a type
  std::string diff;         // against what the compiler made; made from `text` if left empty
  std::string note;         // the model's own words
  std::string checked;      // what code has checked, as a sentence
  std::vector<std::string> faults;
  bool is_applied = false;  // DDL that has run in staging already
  std::string undo;         // the SQL that takes that back; empty if none is known
  std::string author;
  std::string time;
  std::string reviewer;
  std::string reason;  // the reviewer's
};

inline std::string_view to_string(Draft::Kind kind) { return Draft::kKindNames.at(std::to_underlying(kind)); }
inline std::string_view to_string(Draft::State state) { return Draft::kStateNames.at(std::to_underlying(state)); }
Json describe_draft(const Draft& draft);

// So many drafts of one object may fail their checks before a person must step in.
inline constexpr std::size_t kMostFailedDrafts = 3;

// The oldest comes first.
[[nodiscard]] Result<std::vector<Draft>> read_drafts(const Migration& migration);
// The caller holds the workspace's lock for these two.
[[nodiscard]] Result<> keep_drafts(const Migration& migration, const std::vector<Draft>& drafts);
// Fills in the id, the author and the time. With faults it is kFailed. Otherwise it supersedes a waiting rewrite or
// type of the same object.
[[nodiscard]] Result<Draft> add_draft(const Migration& migration, Draft draft);

// How many more drafts of the object may fail. Denies if none may. A person's verdict on one starts the count again.
[[nodiscard]] Result<std::size_t> attempts_left(const Migration& migration, const Draft& draft);
// Denies while staging holds DDL of a model's that no person has accepted.
[[nodiscard]] Result<> check_no_unreviewed_ddl(const Migration& migration);
}  // namespace landfall::operations
