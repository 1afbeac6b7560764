# mypy: ignore-errors
"""Queries. sqlglot turns them into DuckDB's dialect, which has only 38 digits and divides decimals as doubles."""

import decimal
import json
import math

import duckdb
from sqlglot import exp

from .grammar import parse, place_of
from .refusal import Refusal
from .warehouse import cell

TYPES = {"INTEGER": "BIGINT", "FLOAT": "DOUBLE", "STRING": "VARCHAR", "BYTES": "BLOB", "DATETIME": "TIMESTAMP"}
MEGABYTE = 1 << 20

# Where DuckDB and sqlglot between them do not give what BigQuery's reference says.
MACROS = r"""
CREATE MACRO as_string(x) AS
  CASE WHEN typeof(x) SIMILAR TO 'DECIMAL.*|DOUBLE' THEN regexp_replace(x::VARCHAR, '(\.\d*[1-9])0*$|\.0*$', '\1')
       ELSE x::VARCHAR END;
CREATE MACRO first_at_least(s, p) AS CASE WHEN p = 0 OR p < -length(s) THEN 1 ELSE p END;
"""


def emulate(node):
    if isinstance(node, exp.DataType) and node.this.name in ("DECIMAL", "BIGDECIMAL"):
        return exp.DataType.build("DECIMAL(38, 9)" if node.this.name == "DECIMAL" else "DECIMAL(38, 12)")
    if isinstance(node, exp.DataType) and node.this.name == "TIMESTAMPTZ":
        return exp.DataType.build("TIMESTAMP")
    if isinstance(node, exp.Cast) and node.to.this.name == "TEXT":
        return exp.Anonymous(this="as_string", expressions=[node.this])
    if isinstance(node, exp.Substring):
        node.set("start", exp.Anonymous(this="first_at_least", expressions=[node.this.copy(), node.args["start"]]))
    if isinstance(node, exp.Like):
        return exp.Escape(this=node.copy(), expression=exp.Literal.string("\\"))
    if isinstance(node, exp.CurrentDatetime | exp.CurrentTimestamp):
        return exp.Anonymous(this="current_localtimestamp")
    if isinstance(node, exp.Literal) and isinstance(node.parent, exp.TimeToStr):
        return exp.Literal.string(node.name.replace("%E4Y", "%Y"))
    if isinstance(node, exp.Var) and node.name == "ISOWEEK":
        return exp.var("WEEK")
    return node


def in_duckdb(tree):
    tree = tree.copy()
    for node in reversed(list(tree.walk(bfs=False))):
        if (other := emulate(node)) is not node:
            node.replace(other)
    return tree.sql("duckdb")


def storage_of(field, values):
    if field["type"] not in ("NUMERIC", "BIGNUMERIC"):
        return TYPES.get(field["type"], field["type"])
    parts = [cell(value).lstrip("-").partition(".") for value in values if value is not None]
    scale = max((len(part[2]) for part in parts), default=0)
    return f"DECIMAL(38, {scale})" if all(len(part[0]) + scale <= 38 for part in parts) else "VARCHAR"


def as_text(value):
    if isinstance(value, bytes):
        return value.hex()
    return value.replace(tzinfo=None).isoformat() if getattr(value, "tzinfo", None) else cell(value)


def tables_in(tree):
    common = {table.alias for table in tree.find_all(exp.CTE)}
    return {place_of(table) for table in tree.find_all(exp.Table) if table.name
            and (table.db or table.name not in common)}


class Engine:
    def __init__(self, warehouse):
        self.warehouse = warehouse
        self.database = duckdb.connect(config={"threads": 1, "enable_external_access": False})
        self.database.execute(MACROS)
        self.versions = {}
        self.bytes_per_byte = 1  # makes tables look larger to the bill

    def mirror(self, tree, location, with_rows):
        for dataset, name in tables_in(tree):
            table = self.warehouse.table(dataset, name, location)
            head = f'CREATE SCHEMA IF NOT EXISTS "{dataset}"; CREATE OR REPLACE'
            if "view" in table.settings:
                self.mirror(query := parse(table.settings["view"]["query"]), location, with_rows)
                self.database.execute(f'{head} VIEW "{dataset}"."{name}" AS {in_duckdb(query)}')
            elif self.versions.get((dataset, name)) not in ((table.modified, True), (table.modified, with_rows)):
                rows = table.rows if with_rows else []
                columns = ", ".join(
                    f"CAST({'from_hex' if field['type'] == 'BYTES' else ''}(r[{i + 1}]) AS "
                    f"{storage_of(field, (row[i] for row in rows))}) AS \"{field['name']}\""
                    for i, field in enumerate(table.fields))
                self.database.execute(
                    f'{head} TABLE "{dataset}"."{name}" AS SELECT {columns} '
                    "FROM (SELECT unnest(from_json(?, '[[\"VARCHAR\"]]')) AS r)",
                    [json.dumps([[as_text(value) for value in row] for row in rows])])
                self.versions[dataset, name] = table.modified, with_rows

    def run(self, tree, location=None, with_rows=True):
        try:
            self.mirror(tree, location, with_rows)
            return self.database.execute(("" if with_rows else "DESCRIBE ") + in_duckdb(tree)).fetchall()
        except (duckdb.Error, decimal.DecimalException) as error:
            raise Refusal("invalidQuery", str(error)) from error

    def describe(self, tree, location):
        return [row[0] for row in self.run(tree, location, with_rows=False)]

    def bytes_processed(self, tree, location):
        names = {column.name for column in tree.find_all(exp.Column)}
        return self.bytes_per_byte * sum(self.warehouse.table(*place, location).size(names)
                                         for place in tables_in(tree))

    def bytes_billed(self, tree, location):
        return max(math.ceil(self.bytes_processed(tree, location) / MEGABYTE), 10 * len(tables_in(tree))) * MEGABYTE
