"""One small conversation, as each program would record it."""

import json

ASKED = "Plan the café's launch"
PLAN = "Plan:\n1. Write the menu\n2. Order the chairs"
TASKS = ["Write the menu", "Order the chairs"]


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def claude_row(kind, content, **more):
    return {"type": kind, "message": {"role": kind, "content": content}, **more}


def claude_call(tool, **arguments):
    return claude_row("assistant", [{"type": "tool_use", "name": tool, "input": arguments}])


def codex_row(role, text):
    content = [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
    return {
        "type": "response_item",
        "payload": {"type": "message", "role": role, "content": content},
    }


def claude_code(asked=ASKED, cwd="/nowhere"):
    reply = claude_row("assistant", [{"type": "text", "text": PLAN}])
    return lines({"type": "mode"}, claude_row("user", asked, cwd=str(cwd)), reply)


def codex(asked=ASKED, cwd="/nowhere", source="cli"):
    return lines(
        {"type": "session_meta", "payload": {"cwd": str(cwd), "source": source}},
        codex_row("developer", "We need to follow the rules."),
        codex_row("user", "# AGENTS.md instructions for /x\n\n- [ ] Run the linter"),
        codex_row("user", "<environment_context>\n<cwd>/x</cwd>\n</environment_context>"),
        codex_row("user", asked),
        {"type": "event_msg", "payload": {"type": "agent_message", "message": PLAN}},
        codex_row("assistant", PLAN),
    )


def gemini(asked=ASKED):
    parts = [{"text": "<hook_context>- [ ] Fix the roof</hook_context>"}, {"text": asked}]
    return lines(
        {"sessionId": "s", "projectHash": "h"},
        {"id": "1", "type": "user", "content": parts},
        {"id": "2", "type": "gemini", "content": "Pla"},
        {"$set": {"lastUpdated": "now"}},
        {"id": "2", "type": "gemini", "content": PLAN},
    )


def chatgpt(title="Launch"):
    def node(parent, role, *parts):
        return {
            "parent": parent,
            "message": {"author": {"role": role}, "content": {"parts": parts}},
        }

    mapping = {
        "root": {"parent": None, "message": None},
        "shown": node("asked", "assistant", PLAN),
        "system": node("root", "system", "You are helpful."),
        "asked": node("system", "user", {"asset_pointer": "image"}, ASKED),
        "retried": node("asked", "assistant", "- [ ] Paint the walls"),
    }
    return {"title": title, "mapping": mapping, "current_node": "shown"}


def claude(title="Launch"):
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": PLAN}]
    messages = [
        {"sender": "human", "text": ASKED, "content": []},
        {"sender": "assistant", "text": f"Hm {PLAN}", "content": blocks},
    ]
    return {"uuid": "u", "name": title, "chat_messages": messages}


EVERY_KIND = {
    "Claude Code": claude_code(),
    "Codex": codex(),
    "Gemini CLI": gemini(),
    "ChatGPT": json.dumps([chatgpt()], indent=1).encode(),
    "Claude": json.dumps([claude()], indent=1).encode(),
    "text": f"User: {ASKED}\n\nAssistant: {PLAN}\n".encode(),
}
