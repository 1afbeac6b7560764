# mypy: ignore-errors
"""Load jobs. fastavro reads the file."""

import decimal
import io
import re
import time

import fastavro

from .refusal import Refusal, require
from .warehouse import Table

PLAIN = {"long": "INTEGER", "int": "INTEGER", "double": "FLOAT", "boolean": "BOOLEAN", "string": "STRING",
         "bytes": "BYTES"}
LOGICAL = {("int", "date"): "DATE", ("long", "time-micros"): "TIME", ("long", "timestamp-micros"): "TIMESTAMP",
           ("long", "local-timestamp-micros"): "DATETIME"}
DIGITS = {"NUMERIC": (29, 9), "BIGNUMERIC": (38, 38)}


def type_of(avro, configuration):
    if isinstance(avro, str):
        return PLAIN[avro]
    if avro["logicalType"] == "decimal":
        choices = configuration.get("decimalTargetTypes", ["NUMERIC"])
        fitting = (name for name, (whole, scale) in DIGITS.items()
                   if name in choices and avro["precision"] - avro["scale"] <= whole and avro["scale"] <= scale)
        return next(fitting, choices[-1])
    if configuration.get("useAvroLogicalTypes"):
        return LOGICAL[avro["type"], avro["logicalType"]]
    return PLAIN[avro["type"]]


def field_of(avro, configuration):
    require(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", avro["name"]), f"Invalid field name {avro['name']}")
    optional = isinstance(avro["type"], list)
    return {"name": avro["name"], "mode": "NULLABLE" if optional else "REQUIRED",
            "type": type_of(avro["type"][1] if optional else avro["type"], configuration)}


def read_avro(content, configuration):
    try:
        blocks = fastavro.block_reader(io.BytesIO(content))
        fields = [field_of(field, configuration) for field in blocks.writer_schema["fields"]]
        rows = []
        for block in blocks:
            require(len(block.bytes_.getbuffer()) <= 16 << 20, "An Avro block exceeds 16 MB")
            rows += [list(record.values()) for record in block]
            require(not block.bytes_.read(), "An Avro block has bytes to spare")
    except (ValueError, EOFError, IndexError, OverflowError, StopIteration) as error:
        raise Refusal("invalid", f"The Apache Avro library failed to read data: {error}") from error
    return fields, rows


def rounded(value, field):
    """As BigQuery does: extra decimals go in silence, and too many whole digits fail."""
    whole, scale = DIGITS[field["type"]]
    if "precision" in field:
        scale = int(field.get("scale", 0))
        whole = int(field["precision"]) - scale
    value = value.quantize(decimal.Decimal(1).scaleb(-scale), decimal.ROUND_HALF_UP, decimal.Context(200))
    require(value.copy_abs() < 10**whole, f"Value {value} is out of range of column {field['name']}")
    return value


def conform(fields, rows, table):
    for given, own in zip(fields, table.fields):
        require((given["name"], given["type"]) == (own["name"], own["type"]),
                f"Provided Schema does not match Table. Field {own['name']} has changed type to {given['type']}")
        require(given["mode"] == "REQUIRED" or own["mode"] != "REQUIRED",
                f"Field {own['name']} has changed mode from REQUIRED to NULLABLE")
    require(len(fields) == len(table.fields), "Provided Schema does not match Table")
    for i, field in enumerate(table.fields):
        for row in rows if field["type"] in DIGITS else ():
            row[i] = None if row[i] is None else rounded(row[i], field)


class Loader:
    def __init__(self, warehouse):
        self.warehouse = warehouse
        self.daily_quota = 1500
        self.limits_rate = False
        self.times = {}  # of every load, by table

    def load(self, configuration, content, location):
        place = configuration["destinationTable"]["datasetId"], configuration["destinationTable"]["tableId"]
        times = self.times.setdefault(place, [])
        times.append(time.monotonic())
        require(len(times) <= self.daily_quota, "Your table exceeded quota for imports or query appends per table",
                "quotaExceeded")
        require(not self.limits_rate or len(times) <= 5 or times[-1] - times[-6] > 10,
                "Exceeded rate limits: too many table update operations for this table", "rateLimitExceeded")
        require(configuration["sourceFormat"] == "AVRO", "Only Avro is loaded here")
        fields, rows = read_avro(content, configuration)
        disposition = configuration.get("writeDisposition", "WRITE_APPEND")
        if configuration.get("createDisposition") != "CREATE_NEVER" and disposition == "WRITE_TRUNCATE":
            self.warehouse.add_table(*place, Table(fields), location, replaces=True)
        table = self.warehouse.table(*place, location)
        conform(fields, rows, table)
        # Rows come back in no particular order.
        table.write(rows[::-1] + (table.rows if disposition == "WRITE_APPEND" else []))
        return {"load": {"outputRows": str(len(rows))}}
