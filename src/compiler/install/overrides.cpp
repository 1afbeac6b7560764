#include "compiler/install/overrides.h"

#include <xxhash.h>

#include "base/strings.h"
#include "compiler/install/creations.h"
#include "compiler/install/diagnostics.h"
#include "compiler/print/quoting.h"

namespace landfall::install {
namespace {
using catalog::ObjectKind;

bool continues_name(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || c == '$' || static_cast<signed char>(c) < 0;
}

// Gives the schemas that PostgreSQL text names their staging names, and notes the helpers that it calls.
class SchemaRenamer {
 public:
  SchemaRenamer(lower::Definitions& definitions, std::string_view sql) : definitions_(definitions), rest_(sql) {
    const bind::Program& program = definitions.program;
    schemas_.insert(program.options.helper_schema);
    for (const auto& [owner, schema] : program.layout.schemas) schemas_.insert(schema);
    for (const catalog::TargetName& object : program.layout.stored) schemas_.insert(object.schema);
    while (!rest_.empty()) step();
  }

  [[nodiscard]] const std::set<std::string>& schemas() const { return schemas_; }

  std::string staged;
  std::string live;  // the same, but with live names between dollar quotes, where a routine's body is

 private:
  void step() {
    if (rest_.starts_with("--")) {
      copy(rest_.find('\n'));
    } else if (rest_.starts_with("/*")) {
      copy(rest_.find("*/"));
    } else if (rest_[0] == '\'') {
      pass_string();
    } else if (rest_[0] == '$') {
      pass_dollar();
    } else if (rest_[0] == '"' || continues_name(rest_[0])) {
      pass_name();
    } else {
      copy(1);
    }
  }

  void copy(std::size_t length) {
    const std::string_view piece = rest_.substr(0, length);
    staged += piece;
    live += piece;
    rest_.remove_prefix(piece.size());
  }

  // Only a sequence's name in a string is a name.
  void pass_string() {
    const bool is_name =
        to_lower(std::string_view(live).substr(live.size() - std::min<std::size_t>(live.size(), 4))) == "val(";
    copy(1);
    if (is_name && !rest_.empty()) pass_name();
    copy(std::min(rest_.find('\''), rest_.size()) + 1);
  }

  void pass_dollar() {
    std::size_t end = 1;
    while (end < rest_.size() && rest_[end] != '$' && continues_name(rest_[end])) ++end;
    const std::string_view tag = rest_.substr(0, end + 1);
    const bool is_quote = end < rest_.size() && rest_[end] == '$';
    if (is_quote && (open_tag_.empty() || tag == open_tag_)) open_tag_ = open_tag_.empty() ? tag : "";
    copy(is_quote ? tag.size() : 1);
  }

  // The name at the start of the text, and the number of bytes that spell it.
  static std::pair<std::string, std::size_t> read_name(std::string_view text) {
    if (text.starts_with('"')) {
      const std::size_t close = std::min(text.find('"', 1), text.size());
      return {std::string(text.substr(1, close - 1)), std::min(close + 1, text.size())};
    }
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, continues_name) - text.begin());
    return {to_lower(text.substr(0, length)), length};
  }

  void pass_name() {
    const auto [name, length] = read_name(rest_);
    if (!rest_.substr(length).starts_with('.') || live.ends_with('.') || name.empty() || !schemas_.contains(name)) {
      copy(length);
      return;
    }
    const print::DocStore store;
    print::Printer& printer = definitions_.printer;
    if (name == definitions_.program.options.helper_schema)
      printer.print(print::helper(read_name(rest_.substr(length + 1)).first));
    const std::string renamed = printer.print(print::schema_name(name));
    staged += renamed;
    live += open_tag_.empty() ? renamed : print::quote_identifier(name);
    rest_.remove_prefix(length);
  }

  lower::Definitions& definitions_;
  std::string_view rest_;
  std::string_view open_tag_;
  std::set<std::string> schemas_;
};

std::string heading_of(const tree::Subject& subject) {
  return std::format("{} {}", to_string(subject.kind), subject.name);
}

catalog::Step step_for(lower::Definitions& definitions, const tree::Subject& subject, std::string_view sql) {
  SchemaRenamer renamed(definitions, sql);
  catalog::Step step{
      .phase = subject.kind == ObjectKind::kStatement ? catalog::Phase::kStatement : catalog::Phase::kCode,
      .sql = std::move(renamed.staged),
      .creates = creations_of(std::string(sql), definitions.program.schema_of(subject.owner), renamed.schemas())};
  if (!step.sql.ends_with(';')) {
    step.sql += "\n;";
    renamed.live += "\n;";
  }
  if (!definitions.is_migration()) return step;
  // Names without a schema are those of the object's owner.
  const print::DocStore store;
  const std::string path = definitions.printer.print(
      print::sql("SET LOCAL search_path = {};\n", print::schema_name(definitions.program.schema_of(subject.owner))));
  if (renamed.live != step.sql) step.live_sql = path + renamed.live;
  step.sql.insert(0, path);
  return step;
}
}  // namespace

std::string source_hash(const tree::Subject& subject) {
  std::string text(trim(subject.source.text.substr(subject.range.begin, subject.range.end - subject.range.begin)));
  std::erase(text, '\r');
  return std::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

Result<Overrides> Overrides::read(const compiler::Options& options) {
  constexpr std::string_view kMark = "-- overrides ";
  Overrides overrides;
  for (const auto& [file, content] : options.overrides) {
    const std::string_view text = trim(content);
    const std::size_t line_end = std::min(text.find('\n'), text.size());
    const std::string_view heading = trim(text.substr(0, line_end));
    const std::size_t last_blank = heading.rfind(' ');
    if (!heading.starts_with(kMark) || last_blank <= kMark.size()) {
      return with_hint(
          fail(Failure::kBadInput, "override \"{}\" does not say what it replaces", file),
          "Start it with the line `-- overrides KIND NAME SOURCE_HASH`, with the values from report.json.");
    }
    auto& by_hash = overrides.rewrites_[std::string(heading.substr(kMark.size(), last_blank - kMark.size()))];
    const auto [entry, is_new] =
        by_hash.try_emplace(std::string(heading.substr(last_blank + 1)), file, trim(text.substr(line_end)));
    if (!is_new)
      return fail(Failure::kBadInput, "overrides \"{}\" and \"{}\" replace the same source", entry->second.file, file);
  }
  return overrides;
}

bool Overrides::replaces(const tree::Subject& subject) const {
  if (rewrites_.empty()) return false;
  const auto named = rewrites_.find(heading_of(subject));
  return named != rewrites_.end() && named->second.contains(source_hash(subject));
}

bool Overrides::apply(lower::Definitions& definitions, tree::Subject& subject) {
  if (rewrites_.empty()) return false;
  const auto named = rewrites_.find(heading_of(subject));
  if (named == rewrites_.end()) return false;
  const auto match = named->second.find(source_hash(subject));
  if (match == named->second.end()) {
    for (auto& [hash, rewrite] : named->second) rewrite.namesake = &subject;
    return false;
  }
  Rewrite& rewrite = match->second;
  rewrite.is_applied = subject.overridden = true;
  subject.diagnostics.clear();
  subject.report(kOverridden, subject.source, {subject.range.begin, subject.range.begin}, {rewrite.file});
  definitions.lowered[&subject].steps = {step_for(definitions, subject, rewrite.sql)};
  return true;
}

void Overrides::report_unused(lower::Definitions& definitions) const {
  for (const auto& [replaced, by_hash] : rewrites_) {
    for (const auto& [hash, rewrite] : by_hash) {
      if (rewrite.is_applied) continue;
      if (tree::Subject* stale = rewrite.namesake) {
        stale->report(kOverrideStale, stale->source, {stale->range.begin, stale->range.begin}, {rewrite.file});
        continue;
      }
      tree::Subject& unused =
          definitions.program.add_subject({.name = std::string(rewrite.file), .source = {{}, rewrite.file}});
      unused.report(kOverrideUnused, unused.source, {}, {rewrite.file, replaced});
      definitions.lowered[&unused];
    }
  }
}
}  // namespace landfall::install
