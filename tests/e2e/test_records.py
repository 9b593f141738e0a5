"""Appending, correcting and erasing rows, and what is left after a restart."""

import itertools
import random
import select
import signal
import sqlite3
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

PATH = "/v1/datasets/d"


def on_disk(daemon):
    return b"".join(file.read_bytes() for file in sorted(daemon.db.parent.glob("pogd.db*")))


def query(daemon, sql):
    with closing(sqlite3.connect(daemon.db)) as db, db:
        return db.execute(sql).fetchall()


def everything(api):
    return api.get(PATH), api.get(f"{PATH}/rows"), api.get(f"{PATH}/batches?limit=1000")


def test_rows_are_read_replaced_and_deleted_by_key(daemon):
    api = daemon.api
    api.post("/v1/datasets?id=d&key=no", "no,A,B\n1,x,u\na/b c,typo,v\n3,y,v\n")
    rivals = {"candidates": [{"directed": [["A", "B"]]}, {"nodes": ["A", "B"]}]}
    settings = {"candidate_set": api.post("/v1/candidate-sets", rivals)["id"]}
    session = api.post("/v1/sessions", settings | {"dataset": "d"})["id"]
    api.ok("PUT", f"{PATH}/rows/a%2Fb%20c", {"A": "x", "B": "v"})
    assert api.get(f"{PATH}/rows/a%2Fb%20c")["values"] == {"no": "a/b c", "A": "x", "B": "v"}
    api.delete(f"{PATH}/rows/1.0")
    assert api.get(f"{PATH}/rows") == "no,A,B\na/b c,x,v\n3,y,v\n"
    api.post(f"{PATH}/rows", {"no": 1, "A": "y", "B": "w"})
    clean = api.post("/v1/datasets", "A,B\nx,v\ny,v\ny,w\n")["id"]
    expected = api.post("/v1/sessions", settings | {"dataset": clean})["posterior"]
    assert api.get(f"/v1/sessions/{session}")["posterior"] == expected
    api.refused(409, 'key "3"', "POST", f"{PATH}/rows", {"no": 3})
    api.refused(422, "no value", "POST", f"{PATH}/rows", {"A": "x"})
    api.refused(422, "To change a key", "PUT", f"{PATH}/rows/3", {"no": 4})
    api.refused(422, "exactly one", "PUT", f"{PATH}/rows/3", [{}, {}])
    api.refused(404, '"9"', "DELETE", f"{PATH}/rows/9")
    api.refused(422, "no key", "DELETE", f"/v1/datasets/{clean}/rows/1")
    api.refused(404, "no batch 2", "DELETE", f"{PATH}/batches/2")
    api.refused(409, session, "DELETE", PATH)


def test_corrections_leave_a_dataset_that_never_held_the_rows(daemon):
    api, draw = daemon.api, random.Random(1)
    made = iter(range(10**6))

    def record():
        number = next(made)
        age = round(draw.gauss(30 + number / 10, 9), 1)
        return {
            "no": number,
            "age": age,
            "ill": draw.choice(["yes", "no", "No", f"s{number // 99}"]),
        }

    def create(id, batches):
        declared = [{"name": "no", "role": "key"}, {"name": "age"}, {"name": "ill"}]
        api.post(f"/v1/datasets?id={id}", {"variables": declared})
        return {
            api.post(f"/v1/datasets/{id}/rows", rows)["batch"]: rows for rows in batches if rows
        }

    batches = create(
        "d", [[record() for _ in range(size)] for size in [40, 70, 9, 300, 200, 90, 1]]
    )
    for step in range(12):
        number = draw.choice([number for number, rows in batches.items() if rows][:3])
        rows = batches[number]
        index = draw.randrange(len(rows))
        if step % 3 == 0:
            rows[index] = record() | {"no": rows[index]["no"]}
            api.ok("PUT", f"{PATH}/rows/{rows[index]['no']}", rows[index])
        elif step % 3 == 1:
            api.delete(f"{PATH}/rows/{rows.pop(index)['no']}")
        else:
            api.delete(f"{PATH}/batches/{number}")
            rows.clear()
        create(f"clean{step}", batches.values())
        assert api.get(PATH)["variables"] == api.get(f"/v1/datasets/clean{step}")["variables"]
        assert api.get(f"{PATH}/rows") == api.get(f"/v1/datasets/clean{step}/rows")
    before = everything(api)
    daemon.restart(signal.SIGKILL)
    assert everything(api) == before


def test_a_warning_does_not_depend_on_rows_that_are_gone(daemon):
    api = daemon.api
    api.post("/v1/datasets?id=d&key=no", "no,A\n1,Yes\n2,YES\n3,Yes\n4,yes\n5,yes\n6,yes\n")
    api.delete(f"{PATH}/rows/1")
    assert '"YES" as "yes", "Yes" as "yes"' in api.get(PATH)["warnings"][0]


def test_deleted_values_leave_the_file_and_its_log(daemon):
    api = daemon.api
    api.post("/v1/datasets?id=d&key=no", "no,A\nk0,first-secret\nk1,kept-value\n")
    second = {"no": "secret-key", "A": "second-secret"}
    api.post(f"{PATH}/rows", second, {"Idempotency-Key": "once"})
    batch = api.post(f"{PATH}/rows", {"no": "k3", "A": "third-secret"})["batch"]
    for secret, *call in [
        (b"first-secret", "PUT", f"{PATH}/rows/k0", {"A": "other"}),
        (b"second-secret", "DELETE", f"{PATH}/rows/secret-key"),
        (b"third-secret", "DELETE", f"{PATH}/batches/{batch}"),
        (b"kept-value", "DELETE", PATH),
    ]:
        assert secret in on_disk(daemon)
        api.ok(*call)
        assert secret not in on_disk(daemon)
    assert b"secret" not in on_disk(daemon) + daemon.log.read_bytes()


def test_a_full_dataset_takes_no_longer_rows_and_lets_any_go(start):
    api = start("--memory", "1").api
    api.post("/v1/datasets?id=d&key=no", "no,A\nfirst,x\n")
    for turn in itertools.count():
        text = "no,A\n" + "".join(f"{turn}-{i},x\n" for i in range(4000))
        if (reply := api.send("POST", f"{PATH}/rows", text)).status != 200:
            break
    assert "memory limit" in reply.body["detail"]
    api.refused(422, "memory limit", "PUT", f"{PATH}/rows/first", {"A": "y" * 200_000})
    api.ok("PUT", f"{PATH}/rows/first", {"A": "y"})
    api.delete(f"{PATH}/batches/2")
    assert api.post(f"{PATH}/rows", text)["rows"] == 1 + 4000 * turn


def test_replaced_values_do_not_pile_up_in_memory(start):
    api = start("--memory", "1").api
    api.post("/v1/datasets?id=d&key=no&ignore=A", "no,A\n1,x\n2,x\n")
    for turn in range(40):
        api.ok("PUT", f"{PATH}/rows/1", {"A": f"{turn:02}" * 25_000})
    assert api.post(f"{PATH}/rows", {"no": 3})["rows"] == 3


def test_an_erasure_waits_for_a_long_read_and_other_writes_do_not(daemon):
    api = daemon.api
    api.connection.timeout = 4  # below the five seconds for which SQLite would wait
    api.post("/v1/datasets?id=d&key=no", "no,A\n1,secret\n2,x\n")
    with closing(daemon.client().connection) as connection:
        with closing(sqlite3.connect(daemon.db)) as reader:
            reader.executescript("BEGIN; SELECT count(*) FROM dataset_chunks;")
            connection.request("DELETE", f"{PATH}/rows/1")
            while api.get(PATH)["rows"] == 2:
                pass
            assert api.post(f"{PATH}/rows", {"no": 3})["rows"] == 2
            assert not select.select([connection.sock], [], [], 0.05)[0]
        assert connection.getresponse().status == 204
    assert b"secret" not in on_disk(daemon)


def test_no_page_keeps_a_copy_of_a_row_that_moved(daemon):
    """With this seed, SQLite 3.40's secure_delete alone leaves a deleted note in the file."""
    api, draw = daemon.api, random.Random(4)
    api.post("/v1/datasets?id=d", {"variables": [{"name": "note", "role": "ignore"}]})
    notes = [f"<{i:02d}>" + "x" * draw.randrange(20, 900) for i in range(50)]
    batches = [api.post(f"{PATH}/rows", {"note": note})["batch"] for note in notes]
    for i in draw.sample(range(50), 40):
        api.delete(f"{PATH}/batches/{batches[i]}")
        assert on_disk(daemon).count(notes[i][:5].encode()) == 0
    daemon.stop()
    assert query(daemon, "PRAGMA integrity_check") == [("ok",)]


def test_concurrent_appends_are_each_stored_once_and_merged(daemon):
    daemon.api.post("/v1/datasets?id=d&key=no", "no,A\n" + "".join(f"s{i},x\n" for i in range(99)))

    def append(worker):
        client = daemon.client()
        # Each key is sent by two workers at about the same time.
        rows = ({"no": f"{worker // 2}-{i}", "A": f"a{i // 40}"} for i in range(80))
        with closing(client.connection):
            return [(client.send("POST", f"{PATH}/rows", row), row) for row in rows]

    with ThreadPoolExecutor(8) as pool:
        replies = [reply for some in pool.map(append, range(8)) for reply in some]
    assert {reply.status for reply, _ in replies} == {200, 409}
    stored = sorted((r.body["batch"], row["no"], row["A"]) for r, row in replies if r.status == 200)
    before = everything(daemon.api)
    assert len(stored) == 320
    assert before[1].splitlines()[100:] == [f"{key},{value}" for _, key, value in stored]
    daemon.restart(signal.SIGKILL)
    assert everything(daemon.api) == before
    daemon.stop()
    assert query(daemon, "SELECT count(*) FROM dataset_chunks")[0][0] < 200


def test_concurrent_appends_cannot_pass_the_limit_of_weight_together(daemon):
    clients, together = [daemon.client() for _ in range(8)], threading.Barrier(8)

    def append(client, path):
        together.wait()
        return client.send("POST", f"{path}/rows", {"A": "x", "n": 4 * 10**14}).status

    with ThreadPoolExecutor(8) as pool:
        for turn in range(5):
            daemon.api.post(f"/v1/datasets?id=d{turn}&weight=n", "A,n\nx,500\ny,500\n")
            path = f"/v1/datasets/d{turn}"
            assert Counter(pool.map(append, clients, [path] * 8)) == {200: 2, 422: 6}
            assert daemon.api.get(path)["total_weight"] == 8 * 10**14 + 1000
    for client in clients:
        client.connection.close()


def test_keys_are_read_safely_while_other_columns_are_built(start):
    """Under ThreadSanitizer. A key that starts like a missing word is compared with those."""
    api = start("--threads", "4").api
    text = "no,A,B,C,D,E,F,G\n" + "".join(f"N{i}{',x' * 7}\n" for i in range(33_000))
    api.refused(422, "Line 33002: The key", "POST", "/v1/datasets?key=no", f"{text}NA{',x' * 7}\n")
    api.post("/v1/datasets?id=d&key=no", text)
    api.ok("PATCH", PATH, {"variables": [{"name": "no", "aliases": {"N32999": "last"}}]})
    assert api.get(f"{PATH}/rows/last")["values"]["no"] == "N32999"


def test_readers_see_whole_batches_while_others_write(daemon):
    daemon.api.post("/v1/datasets?id=d", "A,B\n" + "x,u\ny,v\n" * 60)

    def work(worker):
        client = daemon.client()
        with closing(client.connection):
            for turn in range(15):
                if worker == 0:
                    client.ok("PATCH", PATH, {"missing": [f"word{turn}"]})
                elif worker == 1:
                    assert client.get(f"{PATH}/rows").count("\n") % 2 == 1
                    learned = client.post("/v1/learn", {"dataset": "d", "algorithm": "hc"})
                    assert learned["rows"] % 2 == 0
                else:
                    batch = client.post(f"{PATH}/rows", "A,B\nx,u\ny,v\n")["batch"]
                    if turn % 3 == 0:
                        client.delete(f"{PATH}/batches/{batch}")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    before = everything(daemon.api)
    assert before[0]["rows"] == 120 + 4 * 10 * 2
    daemon.restart(signal.SIGKILL)
    assert everything(daemon.api) == before


def test_an_export_gives_the_rows_as_they_were_when_it_began(daemon):
    api = daemon.api
    text = "no,note\n" + "".join(f"{i},{'x' * 2000}\n" for i in range(8000))
    api.post("/v1/datasets?id=d&key=no", text)
    with closing(api.connect()) as connection:
        connection.request("GET", f"{PATH}/rows")
        response = connection.getresponse()
        api.ok("PATCH", PATH, {"variables": [{"name": "note", "role": "ignore"}]})
        api.delete(f"{PATH}/rows/7998")
        api.ok("PUT", f"{PATH}/rows/7999", {"note": "new"})
        assert response.read() == text.encode()
    assert api.get(f"{PATH}/rows").endswith(f"7997,{'x' * 2000}\n7999,new\n")


def test_corrections_among_merged_chunks_outlast_a_restart(daemon):
    api, draw = daemon.api, random.Random(5)
    rows = {number: "x" for number in range(9000)}
    api.post("/v1/datasets?id=d&key=no", "no,A\n" + "".join(f"{no},x\n" for no in rows))
    for turn in range(60):
        added = {9000 + 20 * turn + i: "y" for i in range(draw.choice([1, 20]))}
        api.post(f"{PATH}/rows", [{"no": no, "A": value} for no, value in added.items()])
        rows |= added
        key = draw.choice(list(rows)[-draw.choice([1, 300, 9000]) :])
        if turn % 3:
            api.delete(f"{PATH}/rows/{key}")
            del rows[key]
        else:
            rows[key] = f"z{turn % 2}"
            api.ok("PUT", f"{PATH}/rows/{key}", {"A": rows[key]})
    before = everything(api)
    assert before[1] == "no,A\n" + "".join(f"{no},{value}\n" for no, value in rows.items())
    daemon.restart(signal.SIGKILL)
    assert everything(api) == before


def test_a_repeat_adds_nothing_and_numbers_are_never_reused(daemon):
    api, key = daemon.api, {"Idempotency-Key": "k"}
    api.post("/v1/datasets?id=d", "A\nx\n")
    first = api.post(f"{PATH}/rows", "A\nx\nw\nNA\n", key)
    assert first["new_states"] == {"A": ["w"]}
    daemon.restart()
    assert api.post(f"{PATH}/rows", "A\nx\nw\nNA\n", key) == first
    api.delete(f"{PATH}/batches/{first['batch']}")
    daemon.restart()
    later = api.post(f"{PATH}/rows", {"A": "y"})["batch"]
    page = api.get(f"{PATH}/batches?limit=1")
    assert later > first["batch"]
    assert [b["batch"] for b in api.get(f"{PATH}/batches?after={page['next']}")["items"]] == [later]
    assert [(d["id"], d["rows"], d["columns"]) for d in api.get("/v1/datasets")["items"]] == [
        ("d", 2, 1)
    ]


def test_a_large_upload_is_staged_and_shows_whole_or_not_at_all(daemon):
    api = daemon.api
    text = "note,A\n" + "".join(f"{i} {'x' * 300},a\n" for i in range(20_000))
    api.post("/v1/datasets?id=d", text)
    api.refused(409, "already", "POST", "/v1/datasets?id=d", text)
    batch = api.post(f"{PATH}/rows", text)["batch"]
    daemon.restart()
    assert api.get(f"{PATH}/rows") == text + text[len("note,A\n") :]
    daemon.stop()
    assert query(daemon, "SELECT count(*) FROM datasets") == [(1,)]
    # As a crash before the last commit would leave it.
    query(daemon, f"UPDATE datasets SET staged = {batch}, version = 1")
    daemon.start()
    assert api.get(PATH)["rows"] == 20_000
    daemon.stop()
    assert query(daemon, "SELECT sum(rows) FROM dataset_chunks") == [(20_000,)]
