// Rows as an Avro container file with logical types. Debian's Avro library drops those, so the format is written here.
#pragma once
#include <string>
#include <vector>

#include "rows/target.h"

namespace landfall::bigquery {
// BigQuery takes no larger block, and a row cannot span two.
inline constexpr std::size_t kLargestAvroBlock = 16'000'000;

// Borrows the table. Not thread safe.
class AvroWriter {
 public:
  using Output = FunctionRef<Result<>(std::string_view)>;

  explicit AvroWriter(const rows::TargetTable& table);

  // Fails, as bad input, at the first value that would not arrive exactly. `rows` then is that row's number.
  [[nodiscard]] Result<> add(const rows::Batch& batch, Output output);
  // Hands on the rest of the file.
  [[nodiscard]] Result<> finish(Output output);
  [[nodiscard]] std::uint64_t rows() const { return rows_; }

  // Every value that `add` would refuse, but for NULLs. Spends the writer.
  std::vector<rows::Objection> try_out(const rows::Batch& batch);

 private:
  using Objection = const char*;  // null: the value is written

  struct Field {
    std::size_t column = 0;
    const catalog::TypeChoice* type = nullptr;
    bool is_optional = true;
  };

  [[nodiscard]] std::string header() const;
  Result<> add_row(std::span<const rows::Value> row);
  // Hands on the first `size` bytes of the block, which hold all the rows that have been counted.
  Result<> end_block(std::size_t size, Output output);

  Objection put_field(const rows::Value& value, const Field& field);
  Objection put_value(const rows::Value& value, const catalog::TypeChoice& type);
  Objection put_decimal(const rows::Value& value, const catalog::TypeChoice& type);
  Objection put_moment(const rows::Value& value, catalog::Storage storage);
  Objection put_time(const rows::Value& value);
  Objection put_uuid(const rows::Value& value);
  Objection put_content(std::string_view content);
  void put_long(std::int64_t number);
  void reserve(std::size_t size) {
    if (used_ + size > block_.size()) [[unlikely]]
      block_.resize(used_ + size + (std::size_t{64} << 10));
  }

  const rows::TargetTable& table_;
  std::vector<Field> fields_;
  std::vector<char> block_;
  std::size_t used_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t rows_handed_on_ = 0;
  bool has_header_ = false;
};
}  // namespace landfall::bigquery
