// Buttons that have just appeared are disabled for a moment: a click may be meant for what was there.

import { useEffect, useState } from "../vendor/hooks.js";

const READING_DELAY_MS = 600;

/** Whether `shown` has been on screen for a moment. `known` needs no reading. */
export function useIsSteady(shown, known) {
  const [steady, setSteady] = useState(known);
  useEffect(() => {
    const timer = setTimeout(() => setSteady(shown), READING_DELAY_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return steady === shown;
}
