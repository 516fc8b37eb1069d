// Recurrence rules in words.

import { addDays, formatDate } from "../core/dates.js";
import { t } from "../core/language.js";

const DAY_CODES = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];
const WORKING_DAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR";
const ANY_MONDAY = "2001-01-01";

export const RULE_CHOICES = ["", "daily", WORKING_DAYS, "weekly", "monthly", "yearly"];

const dayName = (code) =>
  formatDate(addDays(ANY_MONDAY, DAY_CODES.indexOf(code)), { weekday: "short" });

export function ruleInWords(rule) {
  if (rule === WORKING_DAYS) return `${dayName("MO")} – ${dayName("FR")}`;
  const weekdays = rule.match(/^FREQ=WEEKLY;BYDAY=([A-Z,]+)$/)?.[1].split(",");
  if (weekdays) return weekdays.map(dayName).join(", ");
  const simpleRules = {
    "": t("Never"),
    daily: t("Every day"),
    weekly: t("Every week"),
    monthly: t("Every month"),
    yearly: t("Every year"),
  };
  return simpleRules[rule.replace("FREQ=", "").toLowerCase()] ?? t("Custom: {rule}", { rule });
}
