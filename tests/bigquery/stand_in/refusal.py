# mypy: ignore-errors
STATUSES = {"notFound": 404, "duplicate": 409, "accessDenied": 403, "rateLimitExceeded": 403, "quotaExceeded": 403,
            "authError": 401, "backendError": 503, "internalError": 500}


class Refusal(Exception):
    """An error of a request or of a job, with BigQuery's reason."""

    def __init__(self, reason, message):
        super().__init__(message)
        self.error = {"reason": reason, "message": message}
        self.status = STATUSES.get(reason, 400)

    def body(self):
        return {"error": {"code": self.status, "message": str(self), "errors": [self.error]}}


def require(condition, message, reason="invalid"):
    if not condition:
        raise Refusal(reason, message)
