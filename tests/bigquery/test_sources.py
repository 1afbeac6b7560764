# mypy: ignore-errors
"""Live MariaDB and PostgreSQL databases, which the tests start on Unix sockets."""

import datetime
import glob
import os
import pwd
import shutil
import subprocess
import tempfile
import time
from decimal import Decimal

from trial import Trial


class Sources(Trial):
    def serve(self, command, is_ready, **account):
        server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd="/", **account)
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        while subprocess.run(is_ready, capture_output=True).returncode != 0:
            self.assertIsNone(server.poll(), f"{command[0]} did not start")
            time.sleep(0.05)

    def start_mariadb(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        options = ["--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", "--innodb-log-file-size=16M",
                   "--innodb-flush-method=nosync", "--innodb-use-native-aio=0", "--debug-no-sync",
                   *(["--user=root"] if os.geteuid() == 0 else [])]
        subprocess.run(["mariadb-install-db", *options, "--auth-root-authentication-method=normal", "--skip-test-db"],
                       check=True, capture_output=True)
        client = ["mariadb", "--no-defaults", f"--socket={folder}/socket", "--protocol=socket", "--user=root",
                  "--default-character-set=utf8mb4", "-e"]
        self.serve(["/usr/sbin/mariadbd", *options, f"--socket={folder}/socket", "--skip-networking"],
                   [*client, "DO 1"])
        return f"mysql://root@/shop?socket={folder}/socket", lambda sql: subprocess.run([*client, sql], check=True)

    def start_postgres(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        account = {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid} if os.geteuid() == 0 else {}
        if account:
            shutil.chown(folder, **account)
        programs = max(glob.glob("/usr/lib/postgresql/*/bin"))
        subprocess.run([f"{programs}/initdb", "--no-sync", "-U", "owner", "-E", "UTF8", "--locale=C", f"{folder}/data"],
                       check=True, capture_output=True, cwd="/", **account)
        url = f"postgresql://owner@/postgres?host={folder}"
        client = [f"{programs}/psql", "-Xq", "-v", "ON_ERROR_STOP=1", url, "-c"]
        self.serve([f"{programs}/postgres", "-F", "-D", f"{folder}/data", "-k", folder, "-h", ""], [*client, "SELECT"],
                   **account)
        return url, lambda sql: subprocess.run([*client, sql], check=True)

    def test_mariadb_goes_live_and_back(self):
        url, execute = self.start_mariadb()
        execute("""
            CREATE DATABASE shop CHARACTER SET utf8mb4; USE shop; SET time_zone = '+00:00';
            CREATE TABLE Kinds (id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY, tiny TINYINT(1) DEFAULT 2,
              price DECIMAL(65,30),
              ratio FLOAT, `select` VARCHAR(9) DEFAULT 'it''s', size ENUM('s','m'), day DATE, spent TIME(1),
              seen TIMESTAMP(3) NULL, flag BIT(1), body BLOB, guid UUID);
            INSERT INTO Kinds VALUES (18446744073709551615, 2, 1.000000000000000000000000000001, 0.1, '', 'm',
              '2024-02-29', '-838:59:59', '2024-03-05 14:30:59.125', 1, 0x00FF,
              '123e4567-e89b-12d3-a456-426614174000');
            CREATE TABLE parts (id INT PRIMARY KEY, kind BIGINT UNSIGNED, FOREIGN KEY (kind) REFERENCES Kinds (id));
            INSERT INTO parts SELECT seq, 18446744073709551615 FROM seq_1_to_500;
            CREATE VIEW every_part AS SELECT * FROM parts""")
        self.migrate(source=url)
        self.assertEqual(self.staged("kinds").rows, [[
            2**64 - 1, 2, Decimal("1.000000000000000000000000000001"), 0.1, "", "m", datetime.date(2024, 2, 29),
            "0-0 -34 -22:59:59", datetime.datetime(2024, 3, 5, 14, 30, 59, 125000, datetime.UTC), True, b"\0\xff",
            "123e4567-e89b-12d3-a456-426614174000"]])
        execute("DELETE FROM shop.parts WHERE id > 400; INSERT INTO shop.parts VALUES (0, NULL)")
        self.program.expect(1, "verify")
        self.program.expect(0, "repair")
        self.go_live()
        self.assertEqual(self.service.select("SELECT COUNT(*), MIN(id), MAX(id) FROM live.parts"), [(401, 0, 400)])
        self.program.expect(0, "rollback")
        self.assertEqual(self.live_names(), [])

    def test_postgresql_hands_over_plain_values(self):
        url, execute = self.start_postgres()
        execute("""
            CREATE SCHEMA a; CREATE SCHEMA b;
            CREATE TABLE a.t (id serial PRIMARY KEY, any_size numeric, price numeric(7,2) CHECK (price > 0),
              document jsonb, list int[], span interval, noon time, made text DEFAULT md5('x'));
            INSERT INTO a.t VALUES (1, 1.50, 2.5, '{"b": 1, "a": [2]}', '{1,NULL}', '1 day 2 hours', '12:00:00.5', '');
            CREATE TABLE b.t (id bigint REFERENCES a.t); INSERT INTO b.t VALUES (1), (NULL);
            CREATE FUNCTION a.f() RETURNS int LANGUAGE sql AS 'SELECT 1'""")
        self.migrate(source=url)
        self.assertEqual(self.staged("a_t").rows, [[1, Decimal("1.5"), Decimal("2.5"), '{"a": [2], "b": 1}', "{1,NULL}",
                                                    "1 day 02:00:00", datetime.time(12, 0, 0, 500000), ""]])
        self.assertEqual(self.staged("a_t").fields[2]["precision"], "7")
        troubles = {(o["kind"], o["status"]) for o in self.program.report()["objects"]}
        self.assertLessEqual({("function", "refused"), ("constraint", "review"), ("other", "review")}, troubles)
        self.go_live()
        self.assertEqual(self.live_names(), ["a_t", "b_t"])
