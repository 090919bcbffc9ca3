// The entry point of the compiler's workers in Node.

import { parentPort } from "node:worker_threads";
import { serve } from "../web/compiler/worker.js";
import { portOf } from "./host/port.js";

serve(portOf(parentPort!));
