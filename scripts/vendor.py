"""Copy the board's libraries and icons, with their licences, from the packages in package.json."""

import json
import re
import shutil

from tests.support.machine import ROOT

PACKAGES = ROOT / "node_modules"
VENDOR = ROOT / "src" / "duebook" / "web" / "static" / "vendor"
MODULES = {
    "preact.js": "preact/dist/preact.mjs",
    "hooks.js": "preact/hooks/dist/hooks.mjs",
    "htm.js": "htm/dist/htm.mjs",
    "dagre.js": "@dagrejs/dagre/dist/dagre.esm.js",
}
LICENSED = ("preact", "htm", "lucide-static", "@dagrejs/dagre")
ICONS = """
alarm-clock archive archive-arrow-up arrow-right-left at-sign bell bot calendar check chevron-down
chevron-left chevron-right chevron-up clipboard-list clock columns-3 copy corner-down-right ellipsis
external-link eye file-up flag funnel git-branch git-commit-horizontal hash hourglass inbox keyboard
languages layers list list-indent-decrease list-indent-increase list-tree maximize-2 menu minimize-2
message-circle-question-mark message-square-text palette panel-right pencil pin plug plus repeat
scale search settings-2 star telescope text-align-start trash undo-2 user workflow x zoom-in
zoom-out
"""


def write(name: str, text: str) -> None:
    (VENDOR / name).write_text(text, "utf-8", newline="\n")


def main() -> None:
    shutil.rmtree(VENDOR, ignore_errors=True)
    VENDOR.mkdir(parents=True)
    for name, source in MODULES.items():
        code = re.sub(r"//# sourceMappingURL=.*", "", (PACKAGES / source).read_text("utf-8"))
        # A bare name would need an import map, which is an inline script.
        code = code.replace('from"preact"', 'from"./preact.js"')
        write(name, code.replace("dagre.esm.js.LEGAL.txt", "dagre.LICENSE.txt"))
    shapes = json.loads((PACKAGES / "lucide-static" / "icon-nodes.json").read_text("utf-8"))
    lines = [f'"{name}": {json.dumps(shapes[name])},\n' for name in ICONS.split()]
    write("icons.js", f"export default {{\n{''.join(lines)}}};\n")
    for package in (PACKAGES / name for name in LICENSED):
        write(f"{package.name}.LICENSE.txt", (package / "LICENSE").read_text("utf-8"))


if __name__ == "__main__":
    main()
