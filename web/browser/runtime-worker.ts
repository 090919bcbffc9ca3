// The entry point of the CPU runtime's workers in a page.

import { serve } from "../runtime/cpu/worker.js";
import { portOf } from "./port.js";

serve(portOf(self));
