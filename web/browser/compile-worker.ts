// The entry point of the compiler's workers in a page.

import { serve } from "../compiler/worker.js";
import { portOf } from "./port.js";

serve(portOf(self));
