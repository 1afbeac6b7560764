# mypy: ignore-errors
"""The HTTP side, where faults are injected."""

import json
import socket
import threading
import traceback
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from .grammar import parse
from .jobs import Jobs
from .refusal import Refusal, require
from .tokens import Tokens
from .warehouse import PROJECT, Table, Warehouse, page_of, page_of_rows

REFUSALS = {"403": (403, Refusal("rateLimitExceeded", "Exceeded rate limits").body()),
            "500": (500, Refusal("internalError", "An internal error occurred").body()),
            "503": (503, Refusal("backendError", "The service is unavailable").body()),
            "429": (429, None), "502": (502, None)}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    def json(self):
        require(self.headers["Content-Type"] == "application/json", "The body must be JSON")
        return json.loads(self.body)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def serve(self):
        url = urlsplit(self.path)
        length = int(self.headers.get("Content-Length", 0))
        request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, self.rfile.read(length))
        answer = self.server.owner.answer(request) if len(request.body) == length else None
        if answer is None:
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        status, body, headers = (*answer, {})[:3]
        text = b"" if body is None else json.dumps(body).encode()
        self.send_response_only(status)
        for name, value in {**headers, "Content-Length": len(text)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve


class Listener(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """A client that is killed leaves a broken connection."""


class StandIn:
    """`fault` is asked about each request. It may name one of REFUSALS, or "lose request", "lose reply", "keep half"
    or "drop upload"."""

    def __init__(self):
        self.warehouse = Warehouse()
        self.jobs = Jobs(self.warehouse)
        self.tokens = Tokens()
        self.fault = lambda request: None
        self.rows_per_page = 700
        self.upload_origin = None
        self.log = []  # each request's method and path, and its status
        self.bugs = []  # the stand-in's own
        self.lock = threading.RLock()
        self.listener = Listener(("127.0.0.1", 0), Handler)
        self.listener.owner = self
        self.origin = f"http://127.0.0.1:{self.listener.server_port}"
        threading.Thread(target=self.listener.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.listener.shutdown()
        self.listener.server_close()

    def select(self, sql):
        with self.lock:
            return self.jobs.engine.run(parse(sql))

    def answer(self, request):
        with self.lock:
            try:
                self.jobs.tick()
                fault = self.fault(request)
                if fault == "lose request":
                    return None
                if fault == "drop upload":
                    self.jobs.uploads.pop(request.query.get("upload_id"), None)
                answer = REFUSALS.get(fault) or self.route(request, fault)
            except Refusal as refusal:
                answer = refusal.status, refusal.body()
            except Exception:
                self.bugs.append(traceback.format_exc())
                return 400, Refusal("invalid", self.bugs[-1]).body()
            self.log.append((request.method, request.path, answer[0]))
            return None if fault == "lose reply" else json.loads(json.dumps(answer))

    def route(self, request, fault):
        if request.path == "/token":
            return self.tokens.exchange(request)
        if request.path == "/computeMetadata/v1/instance/service-accounts/default/token":
            return (200, self.tokens.issue()) if request.headers["Metadata-Flavor"] == "Google" else (403, None)
        self.tokens.check(request)
        if request.path == f"/upload/bigquery/v2/projects/{PROJECT}/jobs":
            return self.upload(request, fault)
        prefix = f"/bigquery/v2/projects/{PROJECT}/"
        require(request.path.startswith(prefix), "Access Denied: Project", "accessDenied")
        body = self.act(request, [unquote(part) for part in request.path.removeprefix(prefix).split("/")])
        return (204, None) if request.method == "DELETE" else (200, body)

    def upload(self, request, fault):
        require(request.query["uploadType"] == "resumable", "Only resumable uploads are taken here")
        if request.method == "PUT":
            return self.jobs.continue_upload(request.query["upload_id"], request.headers["Content-Range"], request.body,
                                             fault != "keep half")
        query = f"uploadType=resumable&upload_id={self.jobs.begin_upload(request.json())}"
        return 200, None, {"Location": f"{self.upload_origin or self.origin}{request.path}?{query}"}

    def act(self, request, path):
        warehouse, query = self.warehouse, request.query
        match request.method, *path:
            case "POST", "jobs":
                return self.jobs.accept(request.json())
            case "GET", "jobs", job:
                return self.jobs.find(job, query).resource
            case "GET", "queries", job:
                return self.jobs.results(job, query)
            case "GET", "datasets":
                page, more = page_of(list(warehouse.datasets.values()), query, 2, "nextPageToken")
                return {"datasets": page, **more}
            case "POST", "datasets":
                return warehouse.add_dataset(request.json()["datasetReference"]["datasetId"], **request.json())
            case "GET", "datasets", dataset:
                return warehouse.dataset(dataset)
            case "PATCH", "datasets", dataset:
                warehouse.dataset(dataset).update(request.json())
                return warehouse.dataset(dataset)
            case "DELETE", "datasets", dataset:
                return warehouse.drop_dataset(dataset, query.get("deleteContents") == "true")
            case "GET", "datasets", dataset, "tables":
                warehouse.dataset(dataset)
                page, more = page_of(sorted(warehouse.tables[dataset].items()), query, 12, "nextPageToken")
                return ({"tables": [table.entry(dataset, name) for name, table in page]} if page else {}) | more
            case "POST", "datasets", dataset, "tables":
                name = request.json()["tableReference"]["tableId"]
                return warehouse.add_table(dataset, name, Table([])).resource(dataset, name)
            case "GET", "datasets", dataset, "tables", name:
                return warehouse.table(dataset, name).resource(dataset, name)
            case "DELETE", "datasets", dataset, "tables", name:
                warehouse.table(dataset, name)
                return warehouse.tables[dataset].pop(name)
            case "GET", "datasets", dataset, "tables", name, "data":
                require("view" not in warehouse.table(dataset, name).settings, "Cannot list a table of type VIEW")
                return page_of_rows(warehouse.table(dataset, name).rows, query, self.rows_per_page)
        raise Refusal("invalid", f"No such method: {request.method} {request.path}")
