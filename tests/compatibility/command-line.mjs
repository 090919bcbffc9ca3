// The outline of the command line: each command's flags, and the passes that --passes can name.

import { HELP } from "../../dist/node/cli/help.js";
import { parseCommandLine } from "../../dist/node/cli/options.js";
import { readText } from "../support/files.mjs";
import { compiler } from "../support/run.mjs";
import { add } from "./outline.mjs";

function complaintAbout(...words) {
  try {
    parseCommandLine(words);
    return "";
  } catch ({ message }) {
    return message;
  }
}

const inHelp = (pattern) => [...new Set(HELP.match(pattern))].sort();

function addFlag(outline, flag) {
  const takesValue = /argument missing/.test(complaintAbout("check", flag));
  const given = (value) => (takesValue ? [flag, value] : [flag]);
  const repeats = !/twice/.test(complaintAbout("check", ...given("a=1"), ...given("b=1")));
  const line = takesValue ? `${flag} VALUE${repeats ? "..." : ""}` : flag;
  for (const [command, under] of outline) {
    const complaint = complaintAbout(command.split(" ")[1], "file", ...given("a=1"));
    if (!/not take|unknown/.test(complaint)) add(under, line);
  }
}

export async function outlineCommandLine() {
  const outline = new Map();
  for (const command of inHelp(/(?<=^ {2})loomc \w+/gm)) add(outline, command);
  for (const flag of inHelp(/(?<= )--?[a-z][a-z-]*/g)) addFlag(outline, flag);
  for (const target of inHelp(/\b(vm|wasm|wgsl|spirv|llvm):[\w.+-]+/g)) {
    const options = { target, report: true };
    const { report } = await compiler.compile(readText("examples/saxpy.loom"), options);
    for (const { name } of report.passes) add(add(outline, `passes of ${target}`), name);
  }
  return outline;
}
