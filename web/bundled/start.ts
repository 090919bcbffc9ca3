// Starts an embedded worker in a page.

/** Takes a worker's text, or the URL of a file that the bundler plugin has made of it. */
export function starterOf(script: string | URL): () => Worker {
  let url = typeof script === "string" ? undefined : script;
  const type = "text/javascript";
  return () =>
    new Worker((url ??= new URL(URL.createObjectURL(new Blob([`${script}`], { type })))));
}
