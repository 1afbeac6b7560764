# mypy: ignore-errors
"""Datasets and tables. Rows are lists of exact Python values."""

import base64
import copy
import datetime
import decimal
import itertools
import math
import re

from .refusal import require

PROJECT = "trial"
SIZES = {"BOOLEAN": 1, "NUMERIC": 16, "BIGNUMERIC": 32}
EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
clock = itertools.count(1_700_000_000_000)


def logical_size(value, field):
    if value is None:
        return 0
    return 2 + len(value) if isinstance(value, str | bytes) else SIZES.get(field["type"], 8)


def cell(value, int64_timestamps=True):
    """A value as the REST interface prints it."""
    match value:
        case None | str():
            return value
        case bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
        case float():
            return repr(value).upper().replace("E+", "E")
        case bytes():
            return base64.b64encode(value).decode()
        case decimal.Decimal():
            return re.sub(r"(\.\d*[1-9])0*$|\.0*$", r"\1", format(value, "f"))
        case datetime.datetime(tzinfo=datetime.tzinfo()):
            micros = (value - EPOCH) // datetime.timedelta(microseconds=1)
            return str(micros) if int64_timestamps else f"{micros / 1e6:E}"
        case datetime.date() | datetime.time():
            return value.isoformat()
    return str(value)


def page_of(items, query, most, token_name="pageToken"):
    """Returns a page, and what the reply says about the next."""
    start = int(query["pageToken"].removeprefix("a/b+=")) if "pageToken" in query else int(query.get("startIndex", 0))
    end = start + min(int(query.get("maxResults", most)), most)
    return items[start:end], {token_name: f"a/b+={end}"} if end < len(items) else {}


def page_of_rows(rows, query, most):
    page, more = page_of(rows, query, most)
    exact = query.get("formatOptions.useInt64Timestamp") == "true"
    listed = {"rows": [{"f": [{"v": cell(value, exact)} for value in row]} for row in page]} if page else {}
    return {"totalRows": str(len(rows)), **listed, **more}


class Table:
    def __init__(self, fields, **settings):
        self.fields = fields
        self.settings = settings  # members of its resource
        self.rows = []
        self.created = self.modified = next(clock)

    def write(self, rows):
        self.rows = rows
        self.modified = next(clock)

    def copy(self):
        twin = Table(copy.deepcopy(self.fields), **copy.deepcopy(self.settings))
        twin.rows = list(self.rows)
        return twin

    def size(self, names=None):
        return sum(logical_size(row[i], field) for i, field in enumerate(self.fields)
                   if names is None or field["name"] in names for row in self.rows)

    def entry(self, dataset, name):
        """What a list says of it."""
        labels = {"labels": self.settings["labels"]} if "labels" in self.settings else {}
        return {"tableReference": {"projectId": PROJECT, "datasetId": dataset, "tableId": name}, **labels,
                "type": "VIEW" if "view" in self.settings else "TABLE", "creationTime": str(self.created)}

    def resource(self, dataset, name):
        return {**self.entry(dataset, name), **self.settings, "schema": {"fields": self.fields},
                "numRows": str(len(self.rows)), "lastModifiedTime": str(self.modified),
                "numBytes": str(len(self.rows) * self.row_bytes)}

    row_bytes = 100


class Warehouse:
    def __init__(self):
        self.datasets = {}
        self.tables = {}  # by dataset, then by name
        self.read_only = set()  # datasets

    def add_dataset(self, name, **resource):
        require(re.fullmatch(r"\w{1,1024}", name, re.ASCII), f"Invalid dataset ID {name}")
        require(name not in self.datasets, f"Already Exists: Dataset {PROJECT}:{name}", "duplicate")
        groups = (("WRITER", "projectWriters"), ("OWNER", "projectOwners"), ("READER", "projectReaders"))
        self.datasets[name] = {
            "datasetReference": {"projectId": PROJECT, "datasetId": name}, "location": "US",
            "creationTime": str(next(clock)),
            "access": [{"role": role, "specialGroup": group} for role, group in groups], **resource}
        self.tables[name] = {}
        return self.datasets[name]

    def dataset(self, name, location=None):
        found = name in self.datasets and location in (None, self.datasets[name]["location"])
        require(found, f"Not found: Dataset {PROJECT}:{name}", "notFound")
        return self.datasets[name]

    def drop_dataset(self, name, with_contents):
        self.dataset(name)
        require(with_contents or not self.tables[name], f"Dataset {name} is still in use", "resourceInUse")
        del self.datasets[name], self.tables[name]

    def table(self, dataset, name, location=None):
        self.dataset(dataset, location)
        require(name in self.tables[dataset], f"Not found: Table {PROJECT}:{dataset}.{name}", "notFound")
        return self.tables[dataset][name]

    def check_creation(self, dataset, name, location=None, replaces=False):
        self.dataset(dataset, location)
        require(dataset not in self.read_only, f"Permission bigquery.tables.create denied on {dataset}", "accessDenied")
        require(re.fullmatch(r"[\w -]{1,1024}", name), f"Invalid table ID {name}")
        require(replaces or name not in self.tables[dataset], f"Already Exists: Table {PROJECT}:{dataset}.{name}",
                "duplicate")

    def add_table(self, dataset, name, table, location=None, replaces=False):
        self.check_creation(dataset, name, location, replaces)
        self.tables[dataset][name] = table
        return table
