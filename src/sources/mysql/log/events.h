#pragma once
#include <map>
#include <set>
#include <unordered_map>

#include "rows/change_log.h"
#include "sources/mysql/dictionary.h"
#include "sources/mysql/log/row_image.h"

namespace landfall::mysql {
struct Event {
  std::uint32_t time = 0;
  std::uint8_t type = 0;
  std::string_view body;  // with no header and no checksum
};

// Tells a sink what the events of the binary log may have changed. Whatever it cannot read makes more rows suspect,
// never fewer. Borrows its arguments.
class EventReader {
 public:
  EventReader(const Dictionary& dictionary, std::span<const rows::WatchedTable> tables, rows::ChangeSink& sink,
              rows::Stretch& stretch);

  [[nodiscard]] Result<> read(const Event& event);

 private:
  struct Watch {
    std::size_t index = 0;  // among the watched tables
    const catalog::Table* table = nullptr;
    const TableFacts* facts = nullptr;
    std::vector<std::size_t> key;
    bool cascades_deletes = false;
    std::vector<std::size_t> cascading_columns;  // an update of one changes rows of other tables
  };
  struct Mapping {
    const Watch* watch = nullptr;
    std::optional<std::vector<LoggedColumn>> columns;
  };
  enum class Change : std::uint8_t { kInsert, kUpdate, kDelete };

  void map_table(live::WireReader reader);
  Result<> read_rows(const Event& event, Change change, bool has_extra_data, bool is_readable);
  Result<bool> add_rows(live::WireReader& reader, const Watch& watch, std::span<const LoggedColumn> columns,
                        Change change);
  Result<bool> add_key(const Watch& watch, std::span<const LoggedColumn> columns, std::span<const LoggedCell> cells,
                       bool may_cascade);
  void read_statement(live::WireReader reader);
  void suspect_everything();

  rows::ChangeSink& sink_;
  rows::Stretch& stretch_;
  std::map<catalog::Name, Watch> watches_;
  std::set<std::string> databases_;
  std::vector<std::size_t> exposed_;  // tables that a change to one that is not watched may cascade to
  std::unordered_map<std::uint64_t, Mapping> mappings_;
  std::vector<LoggedCell> before_;
  std::vector<LoggedCell> after_;
  std::vector<rows::Value> key_;
  rows::Batch storage_{0};
};
}  // namespace landfall::mysql
