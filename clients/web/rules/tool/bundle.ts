/** Joins files into one script with esbuild. Its output names no absolute path, so it is the same wherever it is built. */

import { readFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { basename, dirname, posix } from "node:path";
import { TraceMap } from "@jridgewell/trace-mapping";
import { type BuildFailure, type BuildOptions, build, type Message, type Plugin } from "esbuild";
import { BuildError, type Problem } from "./build_error.js";

/** The tool's own files are named by this and their path in the package. */
export const OWN_FILES = "umpire-rules";

export interface Bundle {
  code: string;
  map: TraceMap;
}

const ownFiles: Plugin = {
  name: OWN_FILES,
  setup(esbuild) {
    const own = (path: string) => ({ path, namespace: OWN_FILES, sideEffects: false });
    // The studio's folder may hold another version of the package, or none.
    esbuild.onResolve({ filter: /^umpire-web\/rules$/ }, () => own("index.js"));
    esbuild.onResolve({ filter: /^umpire-rules:/ }, ({ path }) => own(path.slice(OWN_FILES.length + 1)));
    esbuild.onResolve({ filter: /^\./, namespace: OWN_FILES }, ({ importer, path }) =>
      own(posix.join(posix.dirname(importer), path)),
    );
    esbuild.onLoad({ filter: /^/, namespace: OWN_FILES }, async ({ path }) => ({
      contents: await readFile(new URL(`../${path}`, import.meta.url)),
    }));
  },
};

/** esbuild would turn an `import()` that it can follow into a promise, and the error would be about that instead. */
const keepDynamicImports: Plugin = {
  name: "keep dynamic imports",
  setup(esbuild) {
    esbuild.onResolve({ filter: /^/ }, ({ kind }) =>
      kind === "dynamic-import" ? { external: true } : undefined,
    );
  },
};

const SHARED = {
  bundle: true,
  write: false,
  format: "esm",
  target: "es2022",
  // Escapes would make other languages' text two or three times the size.
  charset: "utf8",
  logLevel: "silent",
  legalComments: "inline",
  plugins: [keepDynamicImports, ownFiles],
} satisfies BuildOptions;

/** Bundles a game with all that it imports. The script leaves the definition in `__umpire.game`. */
export async function bundleGame(file: string): Promise<Bundle> {
  const contents = `
    import game from ${JSON.stringify(`./${basename(file)}`)};
    import { InvalidInput } from "umpire-web/rules";
    __umpire.game = game;
    __umpire.InvalidInput = InvalidInput;`;
  try {
    const { outputFiles } = await build({
      ...SHARED,
      stdin: { contents, resolveDir: dirname(file), sourcefile: OWN_FILES },
      absWorkingDir: dirname(file),
      outfile: "bundle.js",
      sourcemap: "external",
      sourcesContent: false,
      platform: "browser",
      define: { "process.env.NODE_ENV": '"production"' },
      // This turns `**` into `Math.pow`, and `a?.sort()` into a test and a plain call, which leaves less to rewrite.
      supported: { "exponent-operator": false, "optional-chain": false },
    });
    const text = (name: string) => outputFiles.find(({ path }) => basename(path) === name)?.text ?? "";
    return { code: text("bundle.js"), map: new TraceMap(text("bundle.js.map")) };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    throw errors ? new BuildError(errors.map(problemOf)) : error;
  }
}

/** Bundles a script that imports only the tool's own files. */
export async function bundleOwn(contents: string): Promise<string> {
  const { outputFiles } = await build({ ...SHARED, stdin: { contents, sourcefile: OWN_FILES } });
  return outputFiles.map(({ text }) => text).join("");
}

function problemOf({ location, text }: Message): Problem {
  if (!location || location.file === OWN_FILES) {
    const lacksDefault = text.endsWith('for import "default"');
    return {
      text: lacksDefault ? "it has no default export. Write `export default defineGame({ ... })`" : text,
    };
  }
  const missing = /^Could not resolve "(.*)"$/.exec(text)?.[1];
  const isNodes = missing !== undefined && isBuiltin(missing);
  return {
    place: { file: location.file, line: location.line },
    text: isNodes ? `"${missing}" is part of Node, which neither a page nor the service has` : text,
  };
}
