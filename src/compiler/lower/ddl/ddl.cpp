#include "compiler/lower/ddl/ddl.h"

#include "compiler/lower/ddl/access.h"
#include "compiler/lower/ddl/diagnostics.h"
#include "compiler/lower/ddl/sequence.h"
#include "compiler/lower/ddl/table.h"

namespace landfall::lower {
namespace {
using catalog::Creation;
using catalog::Phase;
using print::identifier;
using print::object_name;

void emit_view_comments(Context& context, const tree::Relation& view) {
  const catalog::StoredObject& stored = *context.subject.stored;
  Docs comments;
  if (!stored.comment.empty()) {
    const Doc kind = stored.kind == catalog::ObjectKind::kView ? sql("VIEW") : sql("MATERIALIZED VIEW");
    comments.push_back(
        sql("COMMENT ON {} {} IS {};", kind, object_name(view.target), print::string_literal(stored.comment)));
  }
  for (const auto& [column, text] : stored.column_comments) {
    const tree::Field* field = tree::find_field(view.columns, column);
    if (field == nullptr) continue;
    comments.push_back(sql("COMMENT ON COLUMN {}.{} IS {};", object_name(view.target), identifier(field->target),
                           print::string_literal(text)));
  }
  if (!comments.empty()) context.emit(Phase::kCode, print::lines(comments));
}

void emit_view_index(Context& context, const tree::Relation& view, const catalog::Index& index) {
  Docs keys;
  for (const catalog::IndexKey& key : index.keys) {
    const tree::Field* field = tree::find_field(view.columns, key.column);
    if (field == nullptr) {
      context.report(kIndexMethod, {}, {"materialized view's function-based"});
      return;
    }
    keys.push_back(sql("{}{}", identifier(field->target), key.descending ? sql(" DESC") : Doc()));
  }
  context.subject.target = {view.target.schema,
                            context.program.relation_names(view.target.schema).claim(index.name.name)};
  context.emit(Phase::kCode,
               sql("CREATE {}INDEX {} ON {} ({});", index.unique ? sql("UNIQUE ") : Doc(),
                   identifier(context.subject.target.name), object_name(view.target), print::commas(keys)),
               {{Creation::Kind::kIndex, context.subject.target}});
}

void emit_trigger_state(Context& context, std::span<const Creation> triggers, bool enabled) {
  Docs statements;
  for (const Creation& trigger : triggers) {
    statements.push_back(sql("ALTER TABLE {} {} TRIGGER {};", object_name(trigger.object),
                             enabled ? sql("ENABLE") : sql("DISABLE"), identifier(trigger.member)));
  }
  if (!statements.empty()) context.emit(Phase::kCode, print::lines(statements));
}

// The default shows tools where the key comes from, and does the trigger's work when a statement leaves the column out.
// The trigger stays, since a default would not replace an explicit NULL.
void emit_key_default(Context& context, const tree::Trigger& trigger) {
  const tree::Relation& table = *trigger.relation;
  if (!trigger.key_fill || !trigger.key_fill->only_if_null || table.table == nullptr) return;
  const auto& [column, sequence, only_if_null] = *trigger.key_fill;
  const bool is_watched = std::ranges::any_of(table.triggers, [&](const tree::Trigger* other) {
    return other != &trigger && other->definition->on_insert &&
           other->definition->sections[0]->timing == tree::TriggerSection::Timing::kBefore;
  });
  if (is_watched || column->column->default_value || column->column->identity || !column->type->is_numeric()) return;
  context.subject.depend_on(*sequence->subject, true);
  context.emit(Phase::kCode,
               sql("ALTER TABLE {} ALTER COLUMN {} SET DEFAULT {};", object_name(table.target),
                   identifier(column->target), next_value(sequence->target)),
               {{Creation::Kind::kDefault, table.target, std::string(column->target)}});
}

void lower_trigger_annexes(Definitions& definitions, tree::Subject& subject, const tree::Trigger& trigger) {
  const catalog::StoredObject& stored = *subject.stored;
  if (trigger.relation == nullptr || trigger.relation->table == nullptr) return;
  std::vector<Creation> installed;
  for (const catalog::Step& step : definitions.lowered[&subject].steps) {
    std::ranges::copy_if(step.creates, std::back_inserter(installed),
                         [](const Creation& made) { return made.kind == Creation::Kind::kTrigger; });
  }
  if (stored.earlier.empty() && stored.enabled && !subject.refused() && !subject.overridden) {
    definitions.lower(subject, [&](Context& context) { emit_key_default(context, trigger); });
  }
  if (!(stored.earlier.empty() ? stored.enabled : stored.earlier[0].state)) {
    definitions.lower(subject, [&](Context& context) { emit_trigger_state(context, installed, false); });
  }
  for (std::size_t i = 0; i < stored.earlier.size(); ++i) {
    const bool enabled = i + 1 < stored.earlier.size() ? stored.earlier[i + 1].state : stored.enabled;
    definitions.lower(definitions.add_part(subject, stored.earlier[i].until),
                      [&](Context& context) { emit_trigger_state(context, installed, enabled); });
  }
}
}  // namespace

tree::Subject& Definitions::add_part(tree::Subject& after, std::size_t order) {
  tree::Subject& part = program.add_subject({.kind = after.kind,
                                             .name = after.name,
                                             .owner = after.owner,
                                             .source = after.source,
                                             .order = order,
                                             .listed = false});
  part.depend_on(after, true);
  const tree::Subject* whole = lowered[&after].part_of;
  lowered[&part].part_of = whole != nullptr ? whole : &after;
  return part;
}

tree::Subject& Definitions::add_listed(catalog::ObjectKind kind, const catalog::Name& name,
                                       const catalog::Origin& origin) {
  tree::Subject& subject = program.add_subject({.kind = kind,
                                                .name = to_string(name),
                                                .owner = name.owner,
                                                .source = origin.code.source(),
                                                .range = {0, static_cast<std::uint32_t>(origin.code.text.size())},
                                                .order = origin.order,
                                                .diagnostics = origin.diagnostics});
  lowered[&subject];
  return subject;
}

void Definitions::lower(tree::Subject& subject, FunctionRef<void(Context&)> rule) {
  Context context(program, printer, subject);
  rule(context);
  std::ranges::move(context.steps, std::back_inserter(lowered[&subject].steps));
}

void lower_definitions(Definitions& definitions) {
  for (std::size_t i = 0; i < definitions.program.estate.sequences.size(); ++i) lower_sequence(definitions, i);
  lower_tables(definitions);
  lower_synonyms_and_grants(definitions);
}

void lower_annexes(Definitions& definitions, tree::Subject& subject) {
  if (subject.symbol == nullptr || subject.stored == nullptr) return;
  if (const auto* trigger = subject.symbol->as<tree::Trigger>()) lower_trigger_annexes(definitions, subject, *trigger);
  const auto* view = subject.symbol->as<tree::Relation>();
  if (view == nullptr) return;
  if (!subject.refused()) definitions.lower(subject, [&](Context& context) { emit_view_comments(context, *view); });
  for (const catalog::Index& index : subject.stored->indexes) {
    tree::Subject& built = definitions.add_listed(catalog::ObjectKind::kIndex, index.name, index.origin);
    built.depend_on(subject, true);
    definitions.lower(built, [&](Context& context) { emit_view_index(context, *view, index); });
  }
}
}  // namespace landfall::lower
