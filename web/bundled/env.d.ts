// What Vite replaces with constants. Its build, unlike its dev server, follows the URLs in any
// package, and so can drop the embedded files.

interface ImportMeta {
  env?: { PROD?: boolean; SSR?: boolean };
}
