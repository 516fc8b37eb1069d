// Following the host's theme, language and size.

import { language } from "../core/language.js";
import { preferences, redraw } from "../core/state.js";
import { hostContext, notify, offer, onHost } from "./host.js";

/** A longer list scrolls, so that it does not bury the conversation. */
const TALLEST_INLINE_PX = 640;
const SHRINK_DELAY_MS = 250;
/** The board's CSS properties, and the host's that take their place. */
const HOST_STYLES = {
  "--background": "--color-background-primary",
  "--text": "--color-text-primary",
  "--muted": "--color-text-secondary",
  "--mono": "--font-mono",
  "font-family": "--font-sans",
};

const root = document.documentElement;
const fonts = document.head.appendChild(document.createElement("style"));

export const isFullScreen = () => hostContext.displayMode === "fullscreen";
const otherMode = () => (isFullScreen() ? "inline" : "fullscreen");
export const hasOtherMode = () => hostContext.availableDisplayModes?.includes(otherMode());

export async function switchMode() {
  const granted = await offer("ui/request-display-mode", { mode: otherMode() });
  if (granted) follow({ displayMode: granted.mode });
}

function followLocale(locale) {
  try {
    const [value] = Intl.getCanonicalLocales(locale.replaceAll("_", "-"));
    Object.defineProperty(navigator, "language", { value, configurable: true });
    preferences.language = value.split("-")[0];
  } catch {
    // The host names no locale that dates can be written in, so the browser's stays.
  }
  root.lang = language();
}

function follow(changes) {
  Object.assign(hostContext, changes);
  const { theme, styles, locale, containerDimensions, safeAreaInsets } = hostContext;
  root.dataset.theme = theme;
  for (const [own, hosts] of Object.entries(HOST_STYLES)) {
    root.style.setProperty(own, styles?.variables?.[hosts] ?? "");
  }
  fonts.textContent = styles?.css?.fonts ?? "";
  followLocale(locale);
  const insets = ["top", "right", "bottom", "left"].map((side) => safeAreaInsets?.[side] ?? 0);
  root.style.setProperty("--safe-area", insets.map((inset) => `${inset}px`).join(" "));
  const { height, maxHeight = Infinity } = containerDimensions ?? {};
  root.classList.toggle("fills", height !== undefined || isFullScreen());
  root.style.setProperty("--tallest", `${Math.min(maxHeight, TALLEST_INLINE_PX)}px`);
  redraw();
}

let heightTimer;

/** A view that is still loading is short, so the page is slower to shrink than to grow. */
function reportHeight() {
  clearTimeout(heightTimer);
  if (root.classList.contains("fills")) return;
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  const report = () => notify("ui/notifications/size-changed", { width: innerWidth, height });
  if (height >= innerHeight) report();
  else heightTimer = setTimeout(report, SHRINK_DELAY_MS);
}

export function followHost() {
  follow({});
  onHost("ui/notifications/host-context-changed", follow);
  new ResizeObserver(reportHeight).observe(document.body);
}
