/** Finds the bytes of the WebAssembly. */

/** The first four bytes of every WebAssembly module. */
const MAGIC = [0x00, 0x61, 0x73, 0x6d];

export function isWebAssembly(bytes: ArrayLike<number>): boolean {
  return MAGIC.every((byte, index) => bytes[index] === byte);
}

/**
 * The file beside this module, or else the copy that the package carries as text.
 *
 * Some tools move this module and leave the file behind, as Vite's dev server does. Their server then answers with
 * an error or with a web page. The copy is a module too, so it goes wherever they put the code. It comes second
 * because a browser must parse it as a script first.
 */
export async function defaultBytes(): Promise<Uint8Array> {
  const url = new URL("./wasm/engine_bg.wasm", import.meta.url);
  // A lost network throws here. A browser would remember a failed import, and never try it again.
  const bytes =
    url.protocol === "file:" ? await readBytes(url).catch(() => []) : await bodyOf(await fetch(url));
  if (isWebAssembly(bytes)) return new Uint8Array(bytes);
  const { base64 } = await import("./generated/embedded_engine.js");
  const gzipped = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  return bodyOf(new Response(gzipped.stream().pipeThrough(new DecompressionStream("gzip"))));
}

export async function readBytes(source: URL): Promise<Uint8Array> {
  if (source.protocol === "file:") {
    // In a variable, so that bundlers for the browser leave it alone.
    const name = "node:fs/promises";
    const files: typeof import("node:fs/promises") = await import(
      /* @vite-ignore */ /* webpackIgnore: true */ name
    );
    return files.readFile(source);
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${source} answered ${response.status}`);
  return bodyOf(response);
}

async function bodyOf(response: Response): Promise<Uint8Array> {
  return new Uint8Array(await response.arrayBuffer());
}
