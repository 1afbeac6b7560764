#include "compiler/embedded/rewrite/rewrite.h"

#include <algorithm>

#include "base/strings.h"
#include "compiler/embedded/rewrite/checks.h"
#include "compiler/embedded/rewrite/diagnostics.h"
#include "compiler/embedded/rewrite/differences.h"
#include "compiler/embedded/rewrite/edits.h"
#include "compiler/embedded/rewrite/lower_sql.h"
#include "compiler/runtime/runtime.h"

namespace landfall::embedded {
namespace {
struct Variant {
  std::string converted;  // as a person would write it
  Merged merged;
};

struct Rewritten {
  const FoundSql* found = nullptr;
  std::vector<Diagnostic> diagnostics;
  std::vector<Variant> variants;  // none if its text is left alone

  void add(Diagnostic diagnostic) {
    const auto is_same = [&](const Diagnostic& each) {
      return each.message == diagnostic.message && each.place.line == diagnostic.place.line;
    };
    if (std::ranges::none_of(diagnostics, is_same)) diagnostics.push_back(std::move(diagnostic));
  }
  void give_up(const FlatSql& flat, const std::string& converted) {
    add(flat.diagnose(kNoPlaceForChange, flat.tokens[0].range, {converted}));
    variants.clear();
  }
};

// On one line, with the application's own markers.
std::string readable(const std::string& converted, const FlatSql& flat) {
  std::string text;
  std::uint32_t end = 0;
  for (const SqlToken& token : tokens_of_converted(converted)) {
    if (token.range.begin > std::exchange(end, token.range.end)) text += ' ';
    text += token.marker ? flat.markers[*token.marker].spelling
                         : converted.substr(token.range.begin, token.range.end - token.range.begin);
  }
  for (std::size_t at = 0; (at = text.find(kRunTimeByte, at)) != std::string::npos;) text.replace(at, 1, "...");
  return text;
}

// "Select a file from the list" starts as a query does.
bool is_prose(const FoundSql& found, const FlatSql& flat, const BoundSql& bound) {
  if (found.is_run || flat.tokens.empty()) return flat.tokens.empty();
  const std::string_view verb = flat.spelling(flat.tokens[0]);
  return verb != to_upper(verb) && bound.subject.uses.empty() && !bound.subject.diagnostics.empty() &&
         flat.text.find_first_of("=*_") == std::string::npos;
}

// cursor.callproc("name") is judged as a call with no arguments would be.
void check_named_routine(bind::Program& program, const std::string& owner, Rewritten& statement) {
  const FlatSql flat(statement.found->variants[0]);
  statement.add(flat.diagnose(kCodeInApplication, {}, {statement.found->consumer + "(), which psycopg lacks,"}));
  const std::string name = to_upper(flat.text);
  for (const tree::Subject& subject : program.subjects()) {
    if (subject.refused() && !subject.overridden &&
        (subject.name == name || subject.name == std::format("{}.{}", owner, name)))
      statement.add(flat.diagnose(kUsesRefused, {}, {subject.name}));
  }
}

class ApplicationRewriter {
 public:
  ApplicationRewriter(bind::Program& program, const std::string& owner)
      : program_(program),
        owner_(owner),
        own_schema_(program.schema_of(owner)),
        printer_(program.options.helper_schema, "") {}

  Rewriting run(const Application& application) {
    for (const FoundSql& found : application.statements) convert(found);
    while (!settle_shared_text()) {
    }
    Rewriting result{.statements = statements_.size()};
    write_patch(result);
    for (Rewritten& statement : statements_) {
      result.rewritten +=
          std::ranges::any_of(statement.variants, [](const Variant& each) { return !each.merged.edits.empty(); }) ? 1
                                                                                                                  : 0;
      const Place place = statement.found->place();
      result.conversion.objects.push_back({.kind = catalog::ObjectKind::kStatement,
                                           .name = std::format("{}:{}", place.file, place.line),
                                           .place = place,
                                           .diagnostics = std::move(statement.diagnostics)});
    }
    for (const auto& [kind, diagnostic] : application.findings)
      result.conversion.objects.push_back(
          {.name = std::string(kind), .place = diagnostic.place, .diagnostics = {diagnostic}});
    std::ranges::stable_sort(result.conversion.objects, {}, [](const catalog::ObjectReport& each) {
      return std::tie(each.place.file, each.place.line);
    });
    result.conversion.steps = runtime::helper_steps(printer_);
    if (!result.conversion.steps.empty())
      result.conversion.schemas.push_back({program_.options.helper_schema, program_.options.helper_schema});
    return result;
  }

 private:
  void convert(const FoundSql& found) {
    Rewritten& statement = statements_.emplace_back(&found);
    if (found.consumer.starts_with("call") && found.is_run) return check_named_routine(program_, owner_, statement);
    bool is_whole = true;
    for (const Text& text : found.variants) {
      const FlatSql flat(text);
      const std::unique_ptr<BoundSql> bound = bind_sql(program_, owner_, found, flat);
      if (is_prose(found, flat, *bound) && &text == found.variants.data()) return statements_.pop_back();
      const std::string converted = lower_sql(program_, printer_, flat, *bound);
      for (Diagnostic& diagnostic : bound->subject.diagnostics) statement.add(std::move(diagnostic));
      if (converted.empty()) {
        is_whole = false;
        break;
      }
      for (Diagnostic& diagnostic : check_surroundings(found, flat, *bound)) statement.add(std::move(diagnostic));
      std::optional<Merged> merged = merge_converted(text, flat, converted, own_schema_);
      if (!merged) return statement.give_up(flat, readable(converted, flat));
      check_new_text(statement, flat, converted, merged->edits);
      statement.variants.push_back({readable(converted, flat), *std::move(merged)});
    }
    if (!is_whole) statement.variants.clear();
  }

  static void check_new_text(Rewritten& statement, const FlatSql& flat, const std::string& converted,
                             const Edits& edits) {
    if (edits.empty()) return;
    const auto flag = [&](std::string_view what) {
      statement.add(flat.diagnose(kSpecialCharacter, flat.tokens[0].range, {what}));
    };
    if (std::ranges::contains(tokens_of_converted(converted), "?", &SqlToken::key)) flag("the operator ?");
    if (is_one_of(statement.found->consumer, {"createNativeQuery", "createSQLQuery", "Query", "NamedNativeQuery"}) &&
        converted.contains("::"))
      flag("a cast with ::");
    const bool has_percent_markers =
        std::ranges::any_of(flat.markers, [](const Marker& each) { return each.spelling[0] == '%'; });
    if (has_percent_markers &&
        std::ranges::count(converted, '%') > std::ranges::count(flat.text, '%') - std::ssize(flat.markers))
      flag("a %");
  }

  // A string can serve several statements and several ways of building one, and can be changed in only one way. It is
  // changed as the first of them needs. False if a statement turned out to need something else, and was given up.
  bool settle_shared_text() {
    chosen_.clear();
    for (const Rewritten& statement : statements_) {
      for (const Variant& variant : statement.variants)
        chosen_.insert(variant.merged.edits.begin(), variant.merged.edits.end());
    }
    bool is_settled = true;
    for (Rewritten& statement : statements_) {
      for (std::size_t i = 0; i < statement.variants.size(); ++i) {
        const Text& text = statement.found->variants[i];
        const Variant& variant = statement.variants[i];
        if (has_own_edits(text, variant.merged.edits)) continue;
        const FlatSql flat(text);
        const std::string meaning =
            variant.merged.meaning.empty() ? meaning_after(text, flat, {}) : variant.merged.meaning;
        if (meaning_after(text, flat, chosen_) == meaning) continue;
        statement.give_up(flat, variant.converted);
        is_settled = false;
      }
    }
    return is_settled;
  }

  [[nodiscard]] bool has_own_edits(const Text& text, const Edits& own) const {
    return std::ranges::all_of(text, [&](const Segment& segment) {
      const auto chosen = chosen_.find(segment.piece.get());
      return chosen == chosen_.end() || (own.contains(chosen->first) && own.at(chosen->first) == chosen->second);
    });
  }

  void write_patch(Rewriting& result) const {
    const auto by_path = [](const AppFile* left, const AppFile* right) { return left->path < right->path; };
    std::map<const AppFile*, std::set<Edit>, decltype(by_path)> in_files;
    for (const auto& [piece, edits] : chosen_) {
      for (const Edit& edit : edits)
        in_files[piece->file].insert(
            {piece->offsets[edit.begin], piece->offsets[edit.end], written_in(*piece, edit.text).value_or("")});
    }
    for (const auto& [file, edits] : in_files) {
      std::string content;
      std::uint32_t from = 0;
      for (const Edit& edit : edits) {
        content.append(file->content, from, std::max(from, edit.begin) - from).append(edit.text);
        from = std::max(from, edit.end);
      }
      result.patch += unified_diff(file->path, file->content, content.append(file->content, from));
      result.patched_files[file->path] = std::move(content);
    }
  }

  bind::Program& program_;
  const std::string& owner_;
  std::string own_schema_;
  print::Printer printer_;
  std::vector<Rewritten> statements_;
  Edits chosen_;
};
}  // namespace

Rewriting rewrite_application(bind::Program& program, const std::string& owner, const Application& application) {
  return ApplicationRewriter(program, owner).run(application);
}
}  // namespace landfall::embedded
