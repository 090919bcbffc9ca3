// The entry point of the CPU runtime's workers in Node.

import { parentPort } from "node:worker_threads";
import { serve } from "../web/runtime/cpu/worker.js";
import { eager } from "./host/eager.js";
import { portOf } from "./host/port.js";

serve(eager(portOf(parentPort!)));
