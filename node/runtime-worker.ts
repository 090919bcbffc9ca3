// The entry point of the CPU runtime's workers in Node.

import { parentPort } from "node:worker_threads";
import { serve } from "../web/runtime/cpu/worker.js";
import { portOf } from "./port.js";

serve(portOf(parentPort!));
