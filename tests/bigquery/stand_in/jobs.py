# mypy: ignore-errors
"""Jobs and resumable uploads. A job takes effect some requests after it was accepted, whoever makes those."""

import itertools
import re

from sqlglot import exp

from .definitions import define
from .engine import Engine
from .grammar import parse, place_of
from .loading import Loader
from .refusal import Refusal, require
from .warehouse import clock, page_of_rows

UNIT = 256 << 10


class Job:
    def __init__(self, resource, content, delay):
        self.resource = resource | {"status": {"state": "RUNNING"}, "statistics": {}}
        self.configuration = resource["configuration"]
        self.location = resource["jobReference"]["location"]
        self.content = content
        self.size = len(content or b"")
        self.delay = delay
        self.doom = None  # the reason for which it is to fail
        self.hidden = 0  # for so many requests
        self.rows = []

    @property
    def failure(self):
        return self.resource["status"].get("errorResult", {}).get("reason")


class Jobs:
    def __init__(self, warehouse):
        self.warehouse = warehouse
        self.loader = Loader(warehouse)
        self.engine = Engine(warehouse)
        self.all = {}
        self.running = []
        self.uploads = {}
        self.upload_numbers = itertools.count()
        self.on_accept = lambda job: None
        self.billed = 0

    def accept(self, resource, content=None):
        name = resource["jobReference"]["jobId"]
        require(re.fullmatch(r"[A-Za-z0-9_-]{1,1024}", name), f"Invalid job ID {name}")
        require(name not in self.all, f"Already Exists: Job {name}", "duplicate")
        job = Job(resource, content, 1)
        if job.configuration.get("dryRun"):
            return resource | {"status": {"state": "DONE"}, "statistics": self.estimate(job)}
        self.all[name] = job
        self.running.append(job)
        self.on_accept(job)
        return job.resource

    def tick(self):
        for job in list(self.running):
            job.delay -= 1
            if job.delay <= 0:
                self.running.remove(job)
                self.finish(job)

    def finish(self, job):
        job.resource["status"] = {"state": "DONE"}
        try:
            require(not job.doom, "The job was made to fail", job.doom)
            if "load" in job.configuration:
                job.resource["statistics"] = self.loader.load(job.configuration["load"], job.content, job.location)
            else:
                self.query(job)
        except Refusal as refusal:
            job.resource["status"]["errorResult"] = refusal.error
        job.resource["statistics"]["endTime"] = str(next(clock))
        job.content = None

    @staticmethod
    def tree_of(job):
        require(job.configuration["query"].get("useLegacySql") is False, "Legacy SQL is the default", "invalidQuery")
        return parse(job.configuration["query"]["query"])

    def estimate(self, job):
        tree = self.tree_of(job)
        if isinstance(tree, exp.Create):
            self.warehouse.check_creation(*place_of(tree.find(exp.Table)), job.location)
            return {"totalBytesProcessed": "0"}
        return {"totalBytesProcessed": str(self.engine.bytes_processed(tree, job.location))}

    def query(self, job):
        tree, settings = self.tree_of(job), job.configuration["query"]
        if not isinstance(tree, exp.Query):
            define(tree, settings["query"], self.warehouse, self.engine, job.location)
            return
        billed = self.engine.bytes_billed(tree, job.location)
        require(billed <= int(settings.get("maximumBytesBilled", billed)), "Query exceeded limit for bytes billed",
                "bytesBilledLimitExceeded")
        job.rows = self.engine.run(tree, job.location)
        job.resource["statistics"] = {"query": {"totalBytesBilled": str(billed)}}
        self.billed += billed

    def find(self, name, query):
        job = self.all.get(name)
        if job and job.hidden:
            job.hidden -= 1
            job = None
        require(job and query.get("location", "US") == job.location, f"Not found: Job {name}", "notFound")
        return job

    def results(self, name, query):
        job = self.find(name, query)
        if job in self.running:
            return {"jobComplete": False}
        require(not job.failure, "The job failed", job.failure)
        return {"jobComplete": True, **page_of_rows(job.rows, query, 2)}

    def begin_upload(self, resource):
        number = str(next(self.upload_numbers))
        self.uploads[number] = {"job": resource, "content": bytearray(), "answer": None}
        return number

    def continue_upload(self, number, content_range, body, keeps_all):
        """Returns the status, the body and the headers."""
        require(number in self.uploads, "No such upload", "notFound")
        upload = self.uploads[number]
        stored = upload["content"]
        if upload["answer"]:
            return 200, upload["answer"], {}
        match = re.fullmatch(r"bytes (?:\*|(\d+)-(\d+))/(?:\*|(\d+))", content_range)
        require(match, "Malformed Content-Range")
        first, last, total = (None if group is None else int(group) for group in match.groups())
        require(len(body) == (0 if first is None else last - first + 1), "Content-Range does not match the body")
        if body:
            require(first == len(stored), "The piece does not start where the upload ends")
            require(last + 1 == total or len(body) % UNIT == 0, "A piece must be a multiple of 256 KiB")
            stored += body if keeps_all else body[:len(body) // 2 // UNIT * UNIT]
        if total != len(stored):
            return 308, None, {"Range": f"bytes=0-{len(stored) - 1}"} if stored else {}
        upload["answer"] = self.accept(upload["job"], bytes(stored))
        stored.clear()
        return 200, upload["answer"], {}
