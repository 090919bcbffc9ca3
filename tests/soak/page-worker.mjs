// The CPU runtime's worker in a page, with little memory.

import "./cramp.mjs";
import "../../dist/web/browser/runtime-worker.js";
