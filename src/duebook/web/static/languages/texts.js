// Every text of the board: by its English, its French and its Chinese.

import agenda from "./agenda.js";
import calendars from "./calendars.js";
import chat from "./chat.js";
import inbox from "./inbox.js";
import merging from "./merging.js";
import planning from "./planning.js";
import refusals from "./refusals.js";
import shell from "./shell.js";
import sync from "./sync.js";
import tasks from "./tasks.js";
import trackers from "./trackers.js";

export default {
  ...tasks,
  ...planning,
  ...agenda,
  ...calendars,
  ...shell,
  ...inbox,
  ...refusals,
  ...trackers,
  ...merging,
  ...sync,
  ...chat,
};
