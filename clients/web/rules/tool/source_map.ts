/** Leads from a module's lines back to the studio's. The tool's own code is left unmapped, so no error is blamed on it. */

import {
  encodedMappings,
  originalPositionFor,
  type SourceMapSegment,
  TraceMap,
} from "@jridgewell/trace-mapping";
import type MagicString from "magic-string";
import type { Place } from "./build_error.js";
import { OWN_FILES } from "./bundle.js";

/** Lines count from 1, and columns from 0. */
export function placeAt(map: TraceMap, position: { line: number; column: number }): Place | undefined {
  const { source, line } = originalPositionFor(map, position);
  const isOwn = source === OWN_FILES || source?.startsWith(`${OWN_FILES}:`);
  return source === null || isOwn ? undefined : { file: source, line };
}

/** Maps a bundle that has been edited. It gives only files and lines, which keeps it a small part of the module. */
export function mapEdited(edited: MagicString, bundleMap: TraceMap): TraceMap {
  const sources: string[] = [];
  const mappings = edited.generateDecodedMap({ hires: "boundary" }).mappings.map((segments) => {
    const kept: SourceMapSegment[] = [];
    for (const [column, , bundleLine = 0, bundleColumn = 0] of segments) {
      const place = placeAt(bundleMap, { line: bundleLine + 1, column: bundleColumn });
      if (!place) continue;
      if (!sources.includes(place.file)) sources.push(place.file);
      const source = sources.indexOf(place.file);
      const last = kept.at(-1);
      if (last?.[1] === source && last[2] === place.line - 1) continue;
      kept.push([last ? column : 0, source, place.line - 1, 0]);
    }
    return kept;
  });
  return new TraceMap({ version: 3, sources, names: [], mappings });
}

/** The last line of a module. */
export function inlineComment(map: TraceMap): string {
  const json = JSON.stringify({
    version: 3,
    sources: map.sources,
    names: [],
    mappings: encodedMappings(map),
  });
  return `//# sourceMappingURL=data:application/json;base64,${Buffer.from(json).toString("base64")}`;
}
