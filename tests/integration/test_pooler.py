"""A PostgreSQL book behind PgBouncer, which gives each transaction any of its sessions."""

import shutil
import subprocess
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from tests.support.machine import Machine
from tests.support.postgres import free_port
from tests.support.programs import IS_ROOT, pgbouncer_path, require
from tests.support.server import Server, until
from tests.support.waiting import eventually


@pytest.fixture
def pooled(tmp_path, postgres):
    require("pgbouncer")
    name, port = f"pooled_{uuid.uuid4().hex}", free_port()
    with psycopg.connect(postgres.address, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    with Machine(tmp_path, f"postgresql://duebook@127.0.0.1:{port}/{name}") as machine:
        folder = Path(machine.enter_context(tempfile.TemporaryDirectory()))
        (folder / "ini").write_text(
            f"[databases]\n{name} = host=127.0.0.1 port={postgres.port} user=duebook\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n"
        )
        user = "nobody" if IS_ROOT else None  # it refuses to run as root
        if user:
            shutil.chown(folder, user)
        log = tmp_path / "pooler.log"
        with log.open("w") as errors:
            options = {"user": user, "stderr": errors, "stdout": subprocess.DEVNULL}
            machine.spawn(pgbouncer_path(), folder / "ini", cwd=folder, **options)
        eventually(lambda: "process up" in log.read_text())
        yield machine


def test_several_agents_drain_a_plan_and_the_board_hears_of_it(pooled):
    agents = [pooled.open(name, real_time=True) for name in "abcd"]

    def work(agent):
        ids = [agent.add(f"Task {number}").ids[0] for number in range(10)]
        agent.update([{"op": "complete", "task": each} for each in ids])
        return ids

    with ThreadPoolExecutor(len(agents)) as pool:
        assert len({each for ids in pool.map(work, agents) for each in ids}) == 40
    events = Server(pooled).live()
    until(events, "revision", lambda data: data["revision"] == 44)
    agents[0].add("One more")
    until(events, "revision", lambda data: data["revision"] == 45)
    with psycopg.connect(pooled.address) as another_program:
        assert another_program.execute("SHOW lock_timeout").fetchone() == ("0",)
