# mypy: ignore-errors
"""Keys, tokens and addresses. Every address here is refused unopened, or is the stand-in's."""

import time

from stand_in.server import StandIn
from stand_in.tokens import key_file
from trial import Trial


class SignIn(Trial):
    def setUp(self):
        super().setUp()
        self.export("CREATE TABLE t (id NUMBER(9) PRIMARY KEY);", T="ID\n1\n2\n")

    def attempt(self, status, *flags, url=None):
        return self.program.expect(status, "migrate", "--source", "export", "--target", url or self.url(), *flags)

    def statuses(self, path=""):
        return [status for _, logged, status in self.service.log if logged.startswith(path)]

    def assert_no_secret_in(self, said):
        stored = b"".join(path.read_bytes() for path in (self.program.folder / ".landfall").rglob("*")
                          if path.is_file())
        for secret in (*self.service.tokens.expiries, "PRIVATE KEY", "upload_id"):
            self.assertNotIn(secret.encode(), stored + said.encode())

    def test_a_token_is_renewed_before_it_expires(self):
        self.service.tokens.life, self.service.tokens.skew = 1, 3600
        first_use = {}

        def fault(request):
            first_use.setdefault(request.headers["Authorization"], len(self.service.log))
            time.sleep(0.6 if request.path.endswith("/data") else 0)

        self.service.fault = fault
        said = self.migrate()
        self.assertGreater(len(self.statuses("/token")), 1)
        self.assertNotIn(401, self.statuses())
        self.assertFalse(self.statuses("/computeMetadata"))
        self.assert_no_secret_in(said)

    def test_a_reference_is_followed_again_when_its_token_is_refused(self):
        def renew():
            self.service.tokens.expire_all()
            self.program.write("token", self.service.tokens.issue()["access_token"] + "\n")

        renew()
        self.once(lambda request: request.method == "PUT", renew)
        said = self.attempt(0, "--target-credentials", "command:cat token")
        self.assertIn(401, self.statuses())
        self.assert_no_secret_in(said)

    def test_an_expired_token_is_named_as_the_cause(self):
        self.program.environment["TOKEN"] = self.service.tokens.issue()["access_token"]
        self.service.tokens.expire_all()
        said = self.attempt(1, "--target-credentials", "env:TOKEN")
        self.assertIn("Check --target-credentials", said)
        self.assert_no_secret_in(said)

    def test_a_busy_token_service_is_asked_again(self):
        faults = iter(["403", "429", "503"])
        self.service.fault = lambda request: next(faults, None)
        self.migrate()
        self.assertEqual(self.statuses("/token"), [403, 429, 503, 200])

    def test_googles_variable_names_a_key(self):
        self.program.environment["GOOGLE_APPLICATION_CREDENTIALS"] = str(self.key)
        self.attempt(0)

    def test_the_metadata_service_is_asked_only_if_the_url_says_so(self):
        self.assertIn("there are no credentials", self.attempt(2))
        self.assertEqual(self.service.log, [])
        self.program.expect(0, "discard")
        self.attempt(0, url=self.url(options=f"&metadata={self.service.origin}"))
        self.assertEqual(self.statuses("/computeMetadata"), [200])

    def test_bad_keys_are_refused_without_being_shown(self):
        good = self.key.read_text()
        for status, content, message in (
                (1, key_file(self.service.origin + "/token", "stranger"), "invalid_grant"),
                (2, good.replace("BEGIN PRIVATE", "BEGIN BROKEN"), "not an RSA key"),
                (2, good[:-30], "no service account's key"),
                (2, good.replace("service_account", "authorized_user"), "gcloud auth print-access-token"),
                (2, '{"a":' * 10_000, "no service account's key"),
                (2, "two words", "neither a service account's key nor an access token"),
                (2, "", "neither a service account's key nor an access token")):
            with self.subTest(message):
                self.key.write_text(content)
                said = self.migrate("--resume", status=status)
                self.assertIn(message, said)
                self.assert_no_secret_in(said)

    def test_malformed_targets_are_refused_before_any_request(self):
        endpoint = f"?endpoint={self.service.origin}"
        for url in (f"bigquery://trial{endpoint}", f"bigquery://trial/a-b{endpoint}", f"bigquery://trial/a`b{endpoint}",
                    f"bigquery://u:hunter2@trial/live{endpoint}", self.url(options="&token=hunter2"),
                    self.url(options="&location=a%26b"), self.url(options="&endpoint=ftp://127.0.0.1"),
                    self.url(options="&metadata=yes")):
            with self.subTest(url):
                self.assertNotIn("hunter2", self.migrate(url=url, status=2))
        self.assertEqual(self.service.log, [])

    def test_the_wrong_location_is_refused(self):
        self.assertIn("is in EU, not in US", self.migrate(url=self.url(options="&location=US"), status=2))

    def test_rows_and_tokens_go_to_no_other_service(self):
        other = StandIn()
        self.addCleanup(other.close)
        self.service.upload_origin = other.origin
        self.assertIn("another service", self.migrate(status=1))
        self.assertEqual(other.log, [])
