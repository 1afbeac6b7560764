#include "operations/agent/drafts/documents.h"

#include <filesystem>
#include <map>
#include <ranges>

#include "base/files.h"
#include "base/quantities.h"
#include "base/strings.h"
#include "compiler/schema/script_file.h"
#include "control/redact.h"
#include "operations/settings.h"
#include "stages/drift/dictionary.h"

namespace landfall::operations {
namespace {
namespace fs = std::filesystem;

constexpr std::string_view kDriftEvidence = "model_drift";
constexpr std::uintmax_t kLargestDocument = 3'000'000;  // a picture must stay under 5 MB in base64
constexpr std::size_t kMostDocuments = 500;

std::optional<std::string> media_type_of(const fs::path& path) {
  const std::string extension = to_lower(path.extension().string());
  if (is_one_of(extension, {".png", ".gif", ".webp", ".jpeg"})) return "image/" + extension.substr(1);
  if (extension == ".jpg") return "image/jpeg";
  if (is_one_of(extension, {".md", ".markdown", ".txt", ".rst", ".adoc", ".html", ".htm", ".mmd", ".mermaid", ".puml",
                            ".plantuml", ".dot", ".gv", ".dbml", ".svg", ".drawio"}))
    return "";
  return std::nullopt;
}

Result<Document> read_document(const fs::path& path, std::string name, const std::string& encoding) {
  const std::optional<std::string> media_type = media_type_of(path);
  if (!media_type) return fail(Failure::kBadInput, "it is not text, a diagram or a picture of a known kind");
  if (fs::file_size(path) > kLargestDocument)
    return fail(Failure::kBadInput, "it is larger than {}", byte_size(kLargestDocument));
  if (!media_type->empty()) return Document{std::move(name), *media_type, LF_TRY(read_file(path))};
  const schema::ScriptFile file = LF_TRY(schema::ScriptFile::open(path, encoding));
  if (file.text().size() > kLargestDocument || schema::find_invalid_utf8(file.text()) != std::string_view::npos)
    return fail(Failure::kBadInput, "it is not text in UTF-8; --encoding names another");
  return Document{std::move(name), "", control::redact(file.text())};
}

// The line on which the words begin, however the document breaks or indents them; 0 if it does not have them.
std::uint64_t line_of_quote(std::string_view content, std::string quote) {
  std::erase_if(quote, is_space);
  std::string letters;
  std::vector<std::uint32_t> lines;
  std::uint32_t line = 1;
  for (const char c : content) {
    line += c == '\n' ? 1 : 0;
    if (is_space(c)) continue;
    letters += c;
    lines.push_back(line);
  }
  const std::size_t at = quote.empty() ? std::string::npos : letters.find(quote);
  return at == std::string::npos ? 0 : lines[at];
}

bool is_table_named(const catalog::Name& table, std::string_view name) {
  return equals_ignoring_case(table.name, name) || equals_ignoring_case(to_string(table), name);
}

std::optional<assess::Drift> missing_reference(const catalog::Estate& estate, const Claim& claim, const Place& place) {
  const auto table = std::ranges::find_if(
      estate.tables, [&](const catalog::Table& each) { return is_table_named(each.name, claim.table); });
  if (claim.references.empty() || table == estate.tables.end()) return std::nullopt;
  const auto is_claimed = [&](const catalog::Constraint& key) {
    const auto is_column = [&](const std::string& column) { return equals_ignoring_case(column, claim.column); };
    return key.kind == catalog::ConstraintKind::kForeignKey && is_table_named(key.parent, claim.references) &&
           (claim.column.empty() || std::ranges::any_of(key.columns, is_column));
  };
  if (std::ranges::any_of(table->constraints, is_claimed)) return std::nullopt;
  return assess::Drift{"no_foreign_key", to_string(table->name), claim.column, claim.references, "", to_string(place)};
}
}  // namespace

Result<Documents> read_documents(const std::string& path, const std::string& encoding) {
  Documents documents;
  try {
    std::map<std::string, fs::path> files;
    if (fs::is_regular_file(path)) files[fs::path(path).filename()] = path;
    for (auto entry = files.empty() ? fs::recursive_directory_iterator(path) : fs::recursive_directory_iterator();
         entry != fs::recursive_directory_iterator(); ++entry) {
      if (entry->path().filename().string().starts_with('.') || entry->is_symlink()) {
        entry.disable_recursion_pending();
      } else if (entry->is_regular_file()) {
        files[entry->path().lexically_relative(path)] = entry->path();
      }
      if (files.size() > kMostDocuments)
        return fail(Failure::kBadInput, "\"{}\" holds more than {} documents", path, kMostDocuments);
    }
    for (const auto& [name, file] : files) {
      Result<Document> document = read_document(file, name, encoding);
      if (document) {
        documents.read.push_back(*std::move(document));
      } else {
        documents.passed_over.push_back(std::format("{} is passed over: {}", name, document.error().message));
      }
    }
  } catch (const fs::filesystem_error& error) {
    return fail(Failure::kBadInput, "could not read the documents in \"{}\": {}", path, error.code().message());
  }
  return documents;
}

Result<Json> read_model_drift(const Migration& migration) {
  const std::string stored = LF_TRY(migration.kept(kDriftEvidence));
  return Json::parse(stored.empty() ? "[]" : stored);
}

Result<Json> check_claim(Migration& migration, const std::string& documents, const Claim& claim) {
  const Arguments settings = LF_TRY(migration.settings());
  const std::vector<Document> all = LF_TRY(read_documents(documents, source_settings(settings).encoding)).read;
  const auto document = std::ranges::find(all, claim.document, &Document::name);
  if (document == all.end()) return fail(Failure::kBadInput, "there is no document \"{}\"", claim.document);
  const bool is_text = document->media_type.empty();
  const Place place{claim.document, is_text ? line_of_quote(document->content, claim.quote) : 1, 1};
  if (place.line == 0)
    return fail(Failure::kBadInput, "{} does not have those words; quote it exactly", claim.document);

  const catalog::Estate& estate = LF_TRY(migration.source())->estate();
  const std::array entries = {drift::DictionaryEntry{
      .place = place, .table = claim.table, .column = claim.column, .type = claim.type, .nullable = claim.nullable}};
  std::vector<assess::Drift> differences =
      drift::compare_with_dictionary(estate, entries, LF_TRY(packs::load(settings.text(kPacks))).dictionary);
  std::erase_if(differences, [](const assess::Drift& each) { return each.change == "not_in_dictionary"; });
  if (const auto missing = missing_reference(estate, claim, place)) differences.push_back(*missing);

  Json kept = LF_TRY(read_model_drift(migration));
  Json found = Json::array();
  for (const assess::Drift& each : differences) {
    found.push_back({{"change", each.change},
                     {"object", each.object},
                     {"column", each.column},
                     {"expected", each.expected},
                     {"actual", each.actual},
                     {"place", each.place},
                     {"quote", claim.quote},
                     {"quote_found", is_text},
                     {"by", "model"}});
    if (!std::ranges::contains(kept, found.back())) kept.push_back(found.back());
  }
  LF_TRY(migration.keep(kDriftEvidence, to_text(kept)));
  return found;
}
}  // namespace landfall::operations
