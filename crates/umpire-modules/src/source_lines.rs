//! Finds the studio's own file and line behind a place in a JavaScript module.

use crate::instance::excerpt;

/// What QuickJS is told that the module is called.
pub(crate) const FILE_NAME: &str = "module.js";
const MAP_COMMENT: &str = "\n//# sourceMappingURL=";

/// A module's code, apart from its source map, which QuickJS would otherwise scan for every replay.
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
