// Serves a folder to the tests' browsers, on this machine alone.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { root } from "./files.mjs";

/** The least that the package needs. */
export const POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

const ISOLATION = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};

const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

async function sendFile(folder, pathname, response) {
  const name = pathname.replace(/\/$/, "/index.html");
  const body = await readFile(join(folder, name)).catch(() => undefined);
  const status = body ? 200 : name === "/favicon.ico" ? 204 : 404;
  response.writeHead(status, { "content-type": TYPES[extname(name)] ?? "text/plain" }).end(body);
}

/**
 * Gives the server's URL, which ends with a slash. It does not keep Node running.
 * `routes` holds a handler `(request, response)` for each path that is not to be a file.
 * A `policy` of null sends no Content-Security-Policy.
 */
export async function serve({
  folder = root,
  isolated = false,
  policy = POLICY,
  routes = {},
} = {}) {
  const server = createServer((request, response) => {
    if (!request.url.startsWith("/")) return response.writeHead(403).end();
    const headers = { ...(isolated && ISOLATION), "content-security-policy": policy };
    for (const [name, value] of Object.entries(headers)) if (value) response.setHeader(name, value);
    const { pathname } = new URL(request.url, "http://localhost");
    if (routes[pathname]) return routes[pathname](request, response);
    return sendFile(folder, pathname, response);
  });
  server.on("connection", (socket) => socket.unref());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.unref().address().port}/`;
}
