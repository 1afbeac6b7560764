# mypy: ignore-errors
"""DDL, with BigQuery's documented limits on names, types, keys and clustering."""

import re

from sqlglot import exp
from sqlglot.tokens import TokenType

from .grammar import place_of, tokens_outside_parentheses
from .loading import DIGITS
from .refusal import require
from .warehouse import Table, clock

TYPES = {"BIGINT": "INTEGER", "DOUBLE": "FLOAT", "DECIMAL": "NUMERIC", "BIGDECIMAL": "BIGNUMERIC", "TEXT": "STRING",
         "BINARY": "BYTES", "BOOLEAN": "BOOLEAN", "DATE": "DATE", "TIME": "TIME", "TIMESTAMP": "DATETIME",
         "TIMESTAMPTZ": "TIMESTAMP"}
KEPT_PREFIXES = ("_table_", "_file_", "_partition", "_row_timestamp", "__root__", "_colidentifier")


def options_of(properties, longest_description):
    options = {}
    for option in properties.expressions if properties else ():
        if type(option) is not exp.Property:
            continue
        value = option.args["value"]
        if option.name == "labels":
            options["labels"] = dict([part.name for part in pair.expressions] for pair in value.expressions)
            require(all(re.fullmatch(r"[a-z0-9_-]{0,63}", text) for pair in options["labels"].items() for text in pair),
                    "Invalid label")
        else:
            require(option.name == "description" and len(value.name) <= longest_description, "Invalid option")
            options["description"] = value.name
    return options


def field_of(column):
    kind = column.args["kind"]
    require(kind.this.name in TYPES, f"Type not found: {kind}", "invalidQuery")
    field = {"name": column.name, "type": TYPES[kind.this.name], "mode": "NULLABLE"}
    if kind.expressions:
        precision, scale = [int(part.name) for part in kind.expressions] + [0] * (2 - len(kind.expressions))
        whole, most = DIGITS[field["type"]]
        require(0 <= scale <= most and max(1, scale) <= precision <= scale + whole, f"Invalid limits in {kind}")
        field |= {"precision": str(precision), "scale": str(scale)}
    for constraint in (each.args["kind"] for each in column.constraints):
        if isinstance(constraint, exp.NotNullColumnConstraint):
            field["mode"] = "REQUIRED"
        elif isinstance(constraint, exp.DefaultColumnConstraint):
            field["defaultValueExpression"] = constraint.this.sql("bigquery")
        else:
            require(isinstance(constraint, exp.Properties), f"Unsupported {constraint}", "invalidQuery")
            field |= options_of(constraint, 1024)
    return field


def check_names(names):
    folded = [name.lower() for name in names]
    require(len(set(folded)) == len(folded), "Duplicate column names")
    for name in folded:
        require(re.fullmatch(r"[a-z_][a-z0-9_]{0,299}", name) and not name.startswith(KEPT_PREFIXES),
                f"Invalid field name {name}")


def key_of(parts, fields, most):
    types = {field["name"]: field["type"] for field in fields}
    names = [part.name for part in parts]
    require(len(set(names)) == len(names) <= most, "Too many or repeated columns")
    require(all(types.get(name, "FLOAT") not in ("FLOAT", "BYTES", "TIME") for name in names), f"Invalid key {names}")
    return names


def table_of(tree):
    parts = tree.this.expressions
    fields = [field_of(part) for part in parts if isinstance(part, exp.ColumnDef)]
    check_names([field["name"] for field in fields])
    settings = options_of(tree.args.get("properties"), 16384)
    if key := tree.find(exp.PrimaryKey):
        require(key.args.get("options") == ["NOT ENFORCED"], "Enforcement of primary keys is not supported")
        settings["tableConstraints"] = {"primaryKey": {"columns": key_of(key.expressions, fields, 16)}}
    if cluster := tree.find(exp.Cluster):
        settings["clustering"] = {"fields": key_of(list(cluster.find_all(exp.Column)), fields, 4)}
    if partition := tree.find(exp.PartitionedByProperty):
        name = partition.find(exp.Column).name
        wanted = {exp.RangeBucket: "INTEGER", exp.DatetimeTrunc: "DATETIME", exp.DateTrunc: "DATE",
                  exp.TimestampTrunc: "TIMESTAMP"}[type(partition.this)]
        require(any((field["name"], field["type"]) == (name, wanted) for field in fields), "Invalid PARTITION BY")
        settings["rangePartitioning" if wanted == "INTEGER" else "timePartitioning"] = {"field": name}
    return Table(fields, **settings)


def view_of(tree, sql, engine, location):
    check_names(names := engine.describe(tree.expression, location))
    start = next(token.end + 1 for token in tokens_outside_parentheses(sql) if token.token_type == TokenType.ALIAS)
    return Table([{"name": name, "type": "STRING"} for name in names], **options_of(tree.args.get("properties"), 16384),
                 view={"query": sql[start:].strip().rstrip(";"), "useLegacySql": False})


def foreign_key_of(constraint, place, warehouse):
    key, reference = constraint.find(exp.ForeignKey), constraint.find(exp.Reference)
    require("NOT ENFORCED" in constraint.sql("bigquery"), "Enforcement of foreign keys is not supported")
    parent_place = place_of(reference.find(exp.Table))
    require(parent_place != place and parent_place[0] == place[0],
            "A foreign key must refer to another table of its dataset")
    child, parent = warehouse.table(*place), warehouse.table(*parent_place)
    own, other = key_of(key.expressions, child.fields, 16), key_of(reference.this.expressions, parent.fields, 16)
    primary = parent.settings.get("tableConstraints", {}).get("primaryKey", {}).get("columns", [])
    require(sorted(other) == sorted(primary), "A foreign key must refer to a primary key")
    return {"name": constraint.name, "referencedTable": {"datasetId": parent_place[0], "tableId": parent_place[1]},
            "columnReferences": [{"referencingColumn": a, "referencedColumn": b} for a,
                                 b in zip(own, other, strict=True)]}


def alter(tree, warehouse, location):
    table = warehouse.table(*place_of(tree.this), location)
    keys = list(table.settings.get("tableConstraints", {}).get("foreignKeys", []))
    for action in tree.args["actions"]:
        if isinstance(action, exp.Drop):
            keys = [key for key in keys if key["name"] != action.this.name]
        else:
            keys.append(foreign_key_of(action.find(exp.Constraint), place_of(tree.this), warehouse))
    require(len({key["name"] for key in keys}) == len(keys), "Already Exists: Constraint", "duplicate")
    table.settings.setdefault("tableConstraints", {})["foreignKeys"] = keys
    table.modified = next(clock)


def define(tree, sql, warehouse, engine, location):
    if isinstance(tree, exp.Alter):
        return alter(tree, warehouse, location)
    if tree.kind == "SCHEMA":
        name = tree.this.db or tree.this.name
        return name in warehouse.datasets or warehouse.add_dataset(name, location=location)
    place = place_of(tree.this.find(exp.Table))
    if tree.kind == "VIEW":
        table = view_of(tree, sql, engine, location)
    elif clone := tree.args.get("clone"):
        table = warehouse.table(*place_of(clone.this), location).copy()
        table.settings |= options_of(tree.args.get("properties"), 16384)
        keys = table.settings.get("tableConstraints", {}).get("foreignKeys", [])
        require(all(key["referencedTable"]["datasetId"] == place[0] for key in keys), "Foreign key to another dataset")
    else:
        table = table_of(tree)
    return warehouse.add_table(*place, table, location, replaces=bool(tree.args.get("replace")))
