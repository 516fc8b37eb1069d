"""The model path, through the command, against a local server that replies as it is told."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

PASTED = "User: We’ll **renew** the domain, then tell the team."


def completion(content, finish="stop"):
    return json.dumps({"choices": [{"message": {"content": content}, "finish_reason": finish}]})


def plan(*tasks, obsolete=()):
    tasks = [{"text": text, "quote": quote, "group": ""} for text, quote in tasks]
    return json.dumps({"tasks": tasks, "obsolete": obsolete})


RENEW = ("Renew the domain", "we'll renew the domain")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "key": self.headers["Authorization"], **request})
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        if reply is None:
            server.ended.wait()
            return
        status, body, headers = reply
        self.send_response(status)
        for name, value in {"Content-Length": len(body.encode()), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model(laptop):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.ended = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/"
        laptop.env.update(DUEBOOK_MODEL_URL=url, DUEBOOK_MODEL="tiny", DUEBOOK_MODEL_KEY="s3cret")
        laptop.env["DUEBOOK_DRAFTER"] = ""
        yield server
        server.ended.set()
        server.shutdown()


def test_a_task_whose_quote_is_not_there_is_marked_and_not_filed(laptop, model):
    laptop.run("add", "A secret of the book")
    content = plan(RENEW, ("Buy a yacht", "we need a yacht"), ("Dance", ""))
    model.replies = [(200, completion(f"<think>{{hm}}</think>Here:\n```json\n{content}\n```"), {})]
    shown = laptop.run("plan", "-", "--yes", stdin=PASTED)
    assert "drafted by tiny at 127.0.0.1" in shown
    assert '[ ] Buy a yacht\n        "we need a yacht" (not in the conversation)' in shown
    assert "Left out 2 tasks" in shown
    assert [task["text"] for task in laptop.json("list")][1:] == ["Renew the domain"]
    [request] = model.requests
    assert (request["path"], request["key"]) == ("/v1/chat/completions", "Bearer s3cret")
    assert request["messages"][1:] == [{"role": "user", "content": f"Conversation:\n{PASTED}"}]
    assert "secret of the book" not in str(request)


def test_a_long_conversation_goes_whole_in_parts_and_later_decisions_win(laptop, model):
    text = f"{PASTED}\n{'好' * 400}\n{'and so on ' * 90}\nAssistant: Move the domain instead."
    first = plan(RENEW, ("Tell the team", "tell the team"))
    second = plan(("Move the domain", "Move the domain instead"), obsolete=[1, 99])
    model.replies = [(200, completion(each), {}) for each in (first, second, plan())]
    shown = laptop.run("plan", "-", "--yes", stdin=text, env={"DUEBOOK_MODEL_PART": "500"})
    prompts = [request["messages"][1]["content"] for request in model.requests]
    assert f"part 2 of {len(prompts)}" in shown
    assert prompts[1].startswith("Earlier items:\n1. Renew the domain\n2. Tell the team\n")
    sent = "".join(prompt.partition("Conversation:\n")[2] for prompt in prompts)
    assert sent.split() == text.split()
    assert [task["text"] for task in laptop.json("list")] == ["Tell the team", "Move the domain"]


@pytest.mark.parametrize(
    "first", [(400, "no such option", {}), (429, "", {}), (503, "", {"Retry-After": 0})]
)
def test_an_option_or_a_moment_that_the_server_refuses_is_tried_again(laptop, model, first):
    model.replies = [first, (200, completion(plan(RENEW)), {})]
    assert laptop.json("plan", "-", "--dry-run", stdin=PASTED)[0]["text"] == "Renew the domain"
    assert ("response_format" in model.requests[1]) == (first[0] != 400)
    assert "max_tokens" not in model.requests[0]


FAILURES = {
    "did not answer in 1 s": None,
    "refused the key (401)": (401, "s3cret is wrong", {}),
    "rate limit or quota (429)": (429, "", {"Retry-After": 3600}),
    'answered 500: "… broke it"': (500, "s3cret broke it", {"Retry-After": 0}),
    "answered 307": (307, "", {"Location": "/elsewhere"}),
    "cut its reply off. Lower": (200, completion('{"tasks": [', "length"), {}),
    "cut its reply off: ": (200, '{"choi', {"Content-Length": 99}),
    "not a plan": (200, "<html>", {}),
    "is not a plan": (200, '{"choices": []}', {}),
    "that is not a plan": (200, completion('{"tasks": [7]}'), {}),
    "more than 4 MB": (200, " " * 4_000_001, {}),
}


@pytest.mark.parametrize("message", FAILURES)
def test_a_failure_is_explained_and_the_pasted_text_is_kept(laptop, model, message):
    model.replies = [FAILURES[message]]
    env = {} if FAILURES[message] else {"DUEBOOK_MODEL_TIMEOUT": "1"}
    shown = laptop.run("plan", "-", "--yes", stdin=PASTED, status=1, env=env)
    kept = laptop.home / "duebook" / "pasted-conversation.txt"
    assert message in shown and str(kept) in shown and "s3cret" not in shown
    assert kept.read_text("utf-8") == PASTED
    assert laptop.json("list") == []


def test_rules_and_bad_settings_send_nothing(laptop, model):
    assert "by rules" in laptop.run("plan", "-", "--rules", "--dry-run", stdin=PASTED)
    for name, value in {"URL": "localhost:1", "PART": "big", "KEY": "clé"}.items():
        env = {f"DUEBOOK_MODEL_{name}": value}
        assert f"DUEBOOK_MODEL_{name} " in laptop.run("plan", "-", stdin=PASTED, env=env, status=1)
    assert model.requests == []


def test_an_endpoint_in_the_environment_comes_before_a_remembered_client(laptop, model):
    (config := laptop.home / "duebook" / "config.toml").parent.mkdir()
    model.replies = [(200, completion(plan(RENEW)), {})]
    for remembered, drafter in {"codex": "tiny", "rules": "rules"}.items():
        config.write_text(f'drafter = "{remembered}"')
        shown = laptop.run("plan", "-", "--dry-run", stdin=PASTED, env={"PATH": str(config.parent)})
        assert f"drafted by {drafter}" in shown
