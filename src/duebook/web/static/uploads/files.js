// Getting a file from the person: by the file chooser, or by a drop on the page.

import { useLayoutEffect, useRef } from "../vendor/hooks.js";

export function chooseFile(onChosen) {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  input.addEventListener("change", () => onChosen(input.files[0]));
  input.click();
}

/** Call `onDrop` with the files that are dropped on the page. While it is null, drops are ignored. */
export function useDrop(onDrop) {
  const latest = useRef(null);
  latest.current = onDrop;
  useLayoutEffect(() => {
    const ended = new AbortController();
    const onDrag = (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault(); // the browser would leave the board for the file
      if (!latest.current) return;
      document.body.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop") latest.current([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"]) {
      addEventListener(type, onDrag, { signal: ended.signal });
    }
    return () => ended.abort();
  }, []);
}
