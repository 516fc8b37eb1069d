"""Programs that stand in for the four clients when they draft, alone on a machine's PATH."""

import json
import shutil
import sys

PROGRAM = """
import json, os, sys, time
folder, name = os.path.split(sys.argv[0])
if sys.argv[1] == "debug":
    sys.exit(print(json.dumps({"models": [], "model": "local/one", "mcp": {"other": {}}})))
with open(f"{folder}/calls", "a+") as calls:
    call = {"name": name, "arguments": sys.argv[1:], "text": sys.stdin.read(), "pid": os.getpid()}
    print(json.dumps(call | {"cwd": os.getcwd(), "env": dict(os.environ)}), file=calls)
with open(f"{folder}/replies", "r+") as file:
    reply, *later = json.load(file)
    file.seek(0), json.dump(later or [reply], file), file.truncate()
if reply is None:
    time.sleep(600)
if isinstance(reply, list):
    print(reply[1]), print(reply[2], file=sys.stderr), sys.exit(reply[0])
text = json.dumps(reply)
print(json.dumps({
    "claude": {"type": "result", "is_error": False, "structured_output": reply},
    "codex": {"type": "item.completed", "item": {"type": "agent_message", "text": text}},
    "gemini": {"response": f"```json\\n{text}\\n```"},
    "opencode": {"type": "text", "part": {"text": text}},
}[name], indent=2 if name == "gemini" else None))
"""


class StandIns:
    def __init__(self, machine):
        self.folder = machine.folder / "stand-ins"
        self.folder.mkdir()
        (self.folder / "git").symlink_to(shutil.which("git"))
        (self.folder / "calls").touch()
        for name in ("claude", "codex", "gemini", "opencode"):
            (self.folder / name).write_text(f"#!{sys.executable} -IS{PROGRAM}")
            (self.folder / name).chmod(0o755)
        machine.env["PATH"] = str(self.folder)
        machine.env["DUEBOOK_DRAFTER"] = ""

    def reply(self, *replies):
        """Each is an answer, [status, stdout, stderr] or None for silence. The last one stays."""
        (self.folder / "replies").write_text(json.dumps(replies))

    def calls(self):
        return [json.loads(line) for line in (self.folder / "calls").read_text().splitlines()]
