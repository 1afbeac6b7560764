# mypy: ignore-errors
"""GoogleSQL as sqlglot reads it. What sqlglot only passes through is an error."""

import logging

import sqlglot
from sqlglot import exp
from sqlglot.tokens import TokenType

from .refusal import Refusal, require

logging.getLogger("sqlglot").setLevel(logging.ERROR)


def tokens_outside_parentheses(sql):
    depth = 0
    for token in sqlglot.tokenize(sql, "bigquery"):
        depth += {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}.get(token.token_type, 0)
        if depth == 0:
            yield token


def split_at(sql, kind):
    ends = [token.start for token in tokens_outside_parentheses(sql) if token.token_type == kind]
    parts = (sql[start + 1:end].strip() for start, end in zip([-1, *ends], [*ends, len(sql)]))
    return [part for part in parts if part]


def statements_of(script):
    return split_at(script, TokenType.SEMICOLON)


def parse_plainly(sql):
    try:
        tree = sqlglot.parse_one(sql, read="bigquery")
    except sqlglot.errors.SqlglotError as error:
        raise Refusal("invalidQuery", f"Syntax error: {error}") from error
    require(not isinstance(tree, exp.Command), f"Syntax error in {sql}", "invalidQuery")
    return tree


def parse(sql):
    """sqlglot lacks two documented forms, which it gets in pieces: several ADDs in one ALTER, and COPY with OPTIONS."""
    if sql.startswith("ALTER TABLE"):
        first, *rest = split_at(sql.rstrip(";"), TokenType.COMMA)
        tree = parse_plainly(first)
        for action in rest:
            tree.args["actions"] += parse_plainly(f"ALTER TABLE t {action}").args["actions"]
        return tree
    words = {token.text: token.start for token in tokens_outside_parentheses(sql)} if " COPY " in sql else {}
    if "COPY" in words and "OPTIONS" in words:
        tree = parse_plainly(sql[:words["OPTIONS"]])
        tree.set("properties", parse_plainly(f"CREATE TABLE t (n INT64) {sql[words['OPTIONS']:]}").args["properties"])
        return tree
    return parse_plainly(sql)


def place_of(table):
    require(table.db, f'Table "{table.name}" must be qualified with a dataset', "invalid")
    return table.db, table.name
