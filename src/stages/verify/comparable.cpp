#include "stages/verify/comparable.h"

#include <algorithm>

#include "base/json.h"
#include "rows/digest.h"
#include "rows/spelling.h"

namespace landfall::stages {
namespace {
using catalog::Storage;
using rows::Value;

// Reduces a JSON document to a hash that ignores blanks, the order of keys and the spelling of numbers and escapes.
// Numbers keep every digit. A document that repeats a key has no such hash.
class JsonMeaning final : public nlohmann::json_sax<Json> {
 public:
  [[nodiscard]] const std::string& result() const { return open_.front().items; }

  bool null() override { return add("null"); }
  bool boolean(bool truth) override { return add(truth ? "true" : "false"); }
  bool number_integer(number_integer_t number) override { return add_number(std::to_string(number)); }
  bool number_unsigned(number_unsigned_t number) override { return add_number(std::to_string(number)); }
  bool number_float(number_float_t /*rounded*/, const string_t& text) override { return add_number(text); }
  bool string(string_t& text) override { return add(canonical(Value::text(text))); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close('{'); }
  bool end_array() override { return close('['); }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) override {
    return false;
  }
  bool key(string_t& name) override {
    open_.back().key = canonical(Value::text(name));
    return !open_.back().members.contains(open_.back().key);
  }

 private:
  struct Container {
    std::string items;
    std::map<std::string, std::string> members;
    std::string key;  // empty in an array
  };

  bool add(const std::string& item) {
    Container& parent = open_.back();
    (parent.key.empty() ? parent.items : parent.members[parent.key]) += item;
    return true;
  }

  bool add_number(std::string_view text) {
    std::string digits;
    const std::optional<rows::Decimal> number = rows::parse_decimal(text, digits);
    return number && add(canonical(Value::decimal(*number)));
  }

  bool open() {
    open_.emplace_back();
    return true;
  }

  bool close(char bracket) {
    std::string content = std::move(open_.back().items);
    for (const auto& [key, item] : open_.back().members) content += key + item;
    open_.pop_back();
    const Value whole = Value::binary(content);
    return add(bracket + to_string(hasher_.hash({&whole, 1})));
  }

  std::vector<Container> open_{1};
  rows::RowHasher hasher_;
};
}  // namespace

ComparableRows::ComparableRows(const rows::TargetTable& table) {
  using enum Storage;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const Storage storage = table.columns[i].target.type.storage;
    // In a type that does not pad by itself, the padding is part of the value.
    if (storage == kFixedText && !table.columns[i].target.type.length) continue;
    if (std::ranges::contains(std::array{kFixedText, kBinaryJson, kBoolean, kUuid, kBinary}, storage)) {
      respelt_columns_.emplace_back(i, storage);
    }
  }
}

std::span<const Value> ComparableRows::operator()(std::span<const Value> row) {
  bool is_copied = false;
  if (!storage_.empty()) storage_.clear();
  for (const auto& [column, storage] : respelt_columns_) {
    if (row[column].kind() != rows::ValueKind::kText) continue;
    if (storage == Storage::kFixedText && !row[column].bytes().ends_with(' ')) continue;
    if (!std::exchange(is_copied, true)) values_.assign_range(row);
    values_[column] = respell(row[column].bytes(), storage);
  }
  return is_copied ? values_ : row;
}

// Text that is no value of the type stays text, and so differs from whatever the other end has.
Value ComparableRows::respell(std::string_view text, Storage storage) {
  switch (storage) {
    case Storage::kFixedText:
      // One end may pad to a count of bytes and the other to a count of characters. One blank stays one blank.
      return Value::text(text.substr(0, std::max<std::size_t>(text.find_last_not_of(' ') + 1, 1)));
    case Storage::kBinary: return Value::binary(text);
    case Storage::kBoolean: return rows::spelt_truth(text).transform(Value::boolean).value_or(Value::text(text));
    case Storage::kUuid:
      if (const auto uuid = rows::spelt_uuid(text))
        return Value::binary(storage_.emplace_back(uuid->data(), uuid->size()));
      break;
    case Storage::kBinaryJson:
      if (JsonMeaning meaning; Json::sax_parse(text, &meaning))
        return Value::binary(storage_.emplace_back(meaning.result()));
      break;
    default: break;
  }
  return Value::text(text);
}
}  // namespace landfall::stages
