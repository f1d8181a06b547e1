//! A JavaScript module's text: what a runner is sent of it, and the studio's own line behind a place in it.

use crate::fault::excerpt;

/// What an engine is told that the module is called.
pub(crate) const FILE_NAME: &str = "module.js";
const MAP_COMMENT: &str = "\n//# sourceMappingURL=";

const EXPORT: &str = "export default";
/// It is as long as what it replaces, so that every column stays where the source map has it.
const DECLARATION: &str = "const __game =";

/// The globals that a module has in every engine.
const BUILT_IN: &str = "Object, Function, Array, String, Number, Boolean, BigInt, Symbol, RegExp, JSON, Math, Reflect, \
    Proxy, Map, Set, WeakMap, WeakSet, ArrayBuffer, DataView, Int8Array, Uint8Array, Uint8ClampedArray, Int16Array, \
    Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array, BigInt64Array, BigUint64Array, Error, \
    AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError, parseInt, parseFloat, \
    isNaN, isFinite, encodeURI, encodeURIComponent, decodeURI, decodeURIComponent, escape, unescape";
const CONSTANTS: &str = "undefined, NaN, Infinity";
/// These tell the time, wait, or show the garbage collector or the machine.
const HIDDEN: &str =
    "Date Promise Intl Temporal WeakRef FinalizationRegistry Atomics SharedArrayBuffer WebAssembly console";

/// Makes a function that deletes whatever has since been added to the prototypes of objects and arrays. It throws if it can't.
const CLEARER: &str = "((shared, keys = shared.map(Reflect.ownKeys)) => () => shared.forEach((object, index) => { 'use strict'; \
    const now = Reflect.ownKeys(object); \
    if (now.length !== keys[index].length) for (const key of now) if (!keys[index].includes(key)) delete object[key]; \
    }))([Object.prototype, Array.prototype])";

/// A module's code, apart from its source map.
pub(crate) struct Source {
    code: String,
    map_url: String,
}

impl Source {
    pub(crate) fn new(text: &str) -> Self {
        let (code, map_url) = text.rsplit_once(MAP_COMMENT).unwrap_or((text, ""));
        Self { code: code.to_owned(), map_url: map_url.trim().to_owned() }
    }

    pub(crate) fn code(&self) -> &str {
        &self.code
    }

    /// The code as a script that is compiled once, and run again for every play.
    ///
    /// All plays share the engine's built-in objects, so those are closed to additions. Closing the prototypes of
    /// objects and arrays would slow V8 down, so those two are cleared of additions before each play. Each global is given a local
    /// name, because reading a global of a Node context is a slow call. No line is added, and so none moves.
    pub(crate) fn script(&self) -> String {
        let code = &self.code;
        let at_line_start = code.find(&format!("\n{EXPORT}")).map(|place| place + 1);
        let mut body = code.clone();
        if let Some(place) = at_line_start.or_else(|| code.rfind(EXPORT)) {
            body.replace_range(place..place + EXPORT.len(), DECLARATION);
        }
        format!(
            "for (const name of '{HIDDEN}'.split(' ')) delete globalThis[name]; \
             Math.random = undefined; \
             for (const shared of [{BUILT_IN}]) [shared, shared !== Object && shared !== Array && shared.prototype] \
             .forEach(Object.preventExtensions); \
             ((globalThis, {{ {BUILT_IN}, {CONSTANTS} }} = globalThis, __clear = {CLEARER}) => \
             function () {{ 'use strict'; __clear(); {body}\n\
             ; return __game; }})(Object.freeze({{ {BUILT_IN}, {CONSTANTS} }}))"
        )
    }

    /// The innermost of the studio's lines in a stack trace, such as "tiles.ts:12: state.moves += 1;".
    /// The code that `umpire-rules build` adds is not in the map, so a fault is never blamed on that.
    pub(crate) fn place(&self, stack: &str) -> Option<String> {
        let map = sourcemap::decode_data_url(&self.map_url).ok();
        stack.lines().filter_map(line_and_column).find_map(|(line, column)| {
            let (file, source_line) = match &map {
                Some(map) => {
                    let token =
                        map.lookup_token(line, column).filter(|token| token.get_dst_line() == line)?;
                    (token.get_source()?, token.get_src_line())
                }
                None => (FILE_NAME, line),
            };
            let code = self.code.lines().nth(line as usize)?;
            Some(excerpt(&format!("{file}:{}: {}", u64::from(source_line) + 1, code.trim())))
        })
    }
}

/// The place in a frame such as "at apply (module.js:12:5)", counted from 0.
fn line_and_column(frame: &str) -> Option<(u32, u32)> {
    let (_, numbers) = frame.trim_end_matches(')').rsplit_once(FILE_NAME)?;
    let mut numbers = numbers.split(':').skip(1).map(|number| number.parse::<u32>().ok()?.checked_sub(1));
    Some((numbers.next()??, numbers.next().flatten().unwrap_or(0)))
}
