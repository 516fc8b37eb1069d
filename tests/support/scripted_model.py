"""A local model that makes the tool calls it is given, in the four APIs that clients speak."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

SUMMARY = "<summary>Done.</summary>"  # which also passes for a compaction
CALL_IDS = (f"call_{n}" for n in count(1))


def _anthropic(call, words):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": words or SUMMARY}
    if call:
        block = {"type": "tool_use", "id": next(CALL_IDS), "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": call["arguments"]}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": next(CALL_IDS), "role": "assistant", "model": "m", "content": []}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "type": "message", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(call, words):
    text = [{"type": "output_text", "text": words or "Done."}]
    item = {"type": "message", "role": "assistant", "content": text}
    if call:
        item = {"type": "function_call", "call_id": next(CALL_IDS), **call}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": next(CALL_IDS)}},
    ]


def _chat(call, words):
    calls = call and [{"index": 0, "id": next(CALL_IDS), "type": "function", "function": call}]
    delta = {"tool_calls": calls} if call else {"content": words or "Done."}
    end = "tool_calls" if call else "stop"
    return [{"choices": [{"index": 0, "delta": delta, "finish_reason": end}]}]


def _gemini(call, words):
    part = {"text": words or "Done."}
    if call:
        part = {"functionCall": {"name": call["name"], "args": json.loads(call["arguments"])}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


APIS = {
    "/messages": _anthropic,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": _gemini,
}


def _offered(tools):
    """How to call each tool of a request."""
    for tool in tools:
        if tool.get("type") == "namespace":
            yield from ({**inner, "namespace": tool["name"]} for inner in _offered(tool["tools"]))
        elif "functionDeclarations" in tool:
            yield from _offered(tool["functionDeclarations"])
        else:
            yield {"name": tool.get("function", tool).get("name", "")}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if api is None:
            return self.send_error(404)
        if self.server.refusal:
            return self._refuse(*self.server.refusal)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(self.server.answer(request), self.server.words):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None

    def _refuse(self, status, error):
        body = json.dumps({"error": error}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Should-Retry", "false")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        """The calls still to make, each as the end of a tool's name and its arguments."""
        self.heard = []
        """Each request that offered tools, as JSON."""
        self.requests = []
        """Every request, with tools or without."""
        self.words = None
        """What it says when it has no call to make."""
        self.refusal = None
        """A status and an error object, with which every request is then refused."""
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def tools(self):
        """The name of every tool that was offered, wherever in a request."""
        holders = [part for each in self.requests for part in (each, *each.get("input", ()))]
        return {tool["name"] for each in holders for tool in _offered(each.get("tools") or [])}

    def answer(self, request):
        if request.get("tools"):
            self.heard.append(json.dumps(request))
        for tool in _offered(request.get("tools") or []):
            full_name = f"{tool.get('namespace', '')}_{tool['name']}"
            full_name = re.sub("[-_]+", "_", full_name)
            if self.script and full_name.endswith(self.script[0][0].replace("-", "_")):
                return {**tool, "arguments": json.dumps(self.script.pop(0)[1])}
        return None
