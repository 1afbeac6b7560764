#include "operations/masking.h"

#include <fnmatch.h>

#include <ranges>
#include <set>

#include "base/json.h"
#include "base/strings.h"
#include "control/policy.h"
#include "control/workspace.h"
#include "operations/migration.h"
#include "operations/settings.h"
#include "stages/assess/personal_data.h"

namespace landfall::operations {
struct PersonalRules {
  explicit PersonalRules(packs::PersonalData the_rules) : rules(std::move(the_rules)), patterns(rules) {}

  packs::PersonalData rules;
  assess::PersonalPatterns patterns;
};

namespace {
using control::DataClass;

std::string_view without_owner(std::string_view table) { return table.substr(table.rfind('.') + 1); }

std::vector<std::string_view> split_where(std::string_view text, bool (*separates)(char)) {
  std::vector<std::string_view> parts;
  for (const auto part : text | std::views::chunk_by([&](char a, char b) { return separates(a) == separates(b); })) {
    if (!separates(part.front())) parts.emplace_back(part);
  }
  return parts;
}

bool separates_names(char c) {
  return !is_ascii_word(c) && c != '$' && c != '#' && static_cast<unsigned char>(c) < 128;
}
bool separates_values(char c) { return is_space(c) || std::string_view("\"'(),;=<>[]").contains(c); }

Result<std::shared_ptr<const PersonalRules>> load_rules(const std::string& packs) {
  return std::make_shared<PersonalRules>(LF_TRY(packs::load(packs)).personal_data);
}

// Reading the packs takes longer than most calls do.
Result<std::shared_ptr<const PersonalRules>> personal_rules(const std::string& packs) {
  if (!packs.empty()) return load_rules(packs);
  static const auto kBuiltIn = load_rules("");
  return kBuiltIn;
}
}  // namespace

// Names are in upper case, and tables go without their owner, which errs on the side of hiding.
struct Mask::Knowledge {
  std::shared_ptr<const PersonalRules> pack;
  std::vector<std::string> listed;
  std::map<std::string, std::vector<std::string>, std::less<>> columns;  // as they are spelled, by table
  std::multimap<std::string, std::string> found;                         // tables, by personal column

  [[nodiscard]] bool is_personal(std::string_view table, std::string_view column) const {
    const std::string name = to_upper(column);
    const std::string bare = to_upper(without_owner(table));
    const auto fits = [](std::string_view pattern, const std::string& text) {
      return fnmatch(to_upper(pattern).c_str(), text.c_str(), 0) == 0;
    };
    const auto is_listed = [&](std::string_view pattern) {
      const std::size_t dot = pattern.rfind('.');
      return fits(without_owner(pattern), name) &&
             (table.empty() || dot == std::string_view::npos || fits(without_owner(pattern.substr(0, dot)), bare));
    };
    const auto [first, last] = found.equal_range(name);
    return std::any_of(first, last, [&](const auto& entry) { return table.empty() || entry.second == bare; }) ||
           std::ranges::any_of(listed, is_listed) || pack->patterns.fits_name(column);
  }
};

Result<Mask> Mask::of(const Call& call) { return of(call, call.ceiling); }

Result<Mask> Mask::of(const Call& call, DataClass ceiling) {
  Mask mask;
  mask.ceiling_ = ceiling;
  if (mask.hides_nothing()) return mask;
  const auto run = call.workspace == nullptr ? std::nullopt : LF_TRY(find_run(call));
  const Arguments settings = run ? Migration(call, *run).settings().value_or(call.arguments) : call.arguments;
  const auto knowledge =
      std::make_shared<Knowledge>(LF_TRY(personal_rules(settings.text(kPacks))), call.governance->personal_columns);
  mask.knowledge_ = knowledge;
  if (!run) return mask;
  control::Store& store = call.workspace->store();
  const auto tables = nlohmann::json::parse(LF_TRY(store.evidence(*run, evidence::kColumns)).value_or("{}"));
  for (const auto& [table, entry] : tables.items()) {
    const std::string bare = to_upper(without_owner(table));
    knowledge->columns[bare].append_range(entry.at("columns").get<std::vector<std::string>>());
    for (const auto& column : entry.at("personal")) knowledge->found.emplace(to_upper(column.get<std::string>()), bare);
  }
  return mask;
}

bool Mask::hides_column(std::string_view table, std::string_view column) const {
  return ceiling_ == DataClass::kMetadata || (!hides_nothing() && knowledge_->is_personal(table, column));
}

std::optional<bool> Mask::hides_any_column(std::string_view table) const {
  if (hides_nothing()) return false;
  const auto known = knowledge_->columns.find(to_upper(without_owner(table)));
  if (known == knowledge_->columns.end()) return std::nullopt;
  return std::ranges::any_of(known->second, [&](const std::string& column) { return hides_column(table, column); });
}

std::string Mask::show(std::string_view table, std::string_view column, std::string_view value) const {
  return hides_column(table, column) ? std::string(kMasked) : hide_personal_values(value);
}

bool Mask::is_personal_value(std::string_view value) const {
  if (value.size() > 2 && value.front() == '\'' && value.back() == '\'') value = value.substr(1, value.size() - 2);
  return !hides_nothing() && knowledge_->pack->patterns.fits_value(trim(value));
}

std::string Mask::hide_personal_values(std::string_view text) const {
  if (hides_nothing()) return std::string(text);
  if (is_personal_value(text)) return std::string(kMasked);
  std::string shown;
  std::size_t done = 0;
  for (const std::string_view word : split_where(text, separates_values)) {
    const std::size_t start = word.begin() - text.begin();
    if (!is_personal_value(word.substr(0, word.find_last_not_of(".:!?") + 1))) continue;
    shown.append(text.substr(done, start - done)).append(kMasked);
    done = start + word.size();
  }
  return shown.append(text.substr(done));
}

// A message that quotes a row names its table and the column. Where the value stands in it cannot be told, since
// databases write such messages too, so the whole of it is withheld.
std::string Mask::show_message(std::string_view message, std::string_view table) const {
  if (hides_nothing()) return std::string(message);
  const auto withheld = [](std::string_view what) {
    return std::format("a message about {} is withheld, since it may quote a value that is masked", what);
  };
  const std::string upper = to_upper(message);
  const std::vector<std::string_view> words = split_where(upper, separates_names);
  const std::set<std::string_view> said(words.begin(), words.end());
  const auto says = [&](std::string_view name) {
    const std::string wanted = to_upper(name);
    return std::ranges::any_of(wanted, separates_names) ? upper.contains(wanted) : said.contains(wanted);
  };
  const bool quotes_row = upper.contains("FAILING ROW");
  const std::string given = to_upper(without_owner(table));
  for (const auto& [name, columns] : knowledge_->columns) {
    if (table.empty() ? !says(name) : name != given) continue;
    for (const std::string& column : columns) {
      if ((quotes_row || says(column)) && hides_column(name, column))
        return withheld(std::format("table {}, column {}", name, column));
    }
  }
  // Before there is a plan, only the message itself says what is a column.
  for (const auto& [before, word] : words | std::views::pairwise) {
    if (knowledge_->columns.empty() && before == "COLUMN" && hides_column("", word))
      return withheld(std::format("column {}", word));
  }
  return hide_personal_values(message);
}
}  // namespace landfall::operations
