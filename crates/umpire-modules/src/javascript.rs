//! JavaScript modules, in QuickJS.

use std::{cell::Cell, rc::Rc, sync::Arc, time::Duration};

use cpu_time::ThreadTime;
use rquickjs::{
    CaughtError, Coerced, Context, Ctx, FromJs, Function, Module, Object, Persistent, Runtime, Undefined,
    Value,
    context::intrinsic::{Eval, Json, MapSet, Promise, Proxy, RegExp, RegExpCompiler, TypedArrays},
    function::IntoArgs,
};

use crate::{
    instance::{
        Fault, Instance, MEMORY_BYTES, OUT_OF_MEMORY, OUT_OF_STACK, OUT_OF_WORK, Program, Status, excerpt,
    },
    source_lines::{FILE_NAME, Source},
};

pub(crate) const STACK_BYTES: usize = 4 << 20;
/// A step is a call, or a turn of a loop.
const MOST_STEPS: u64 = 100_000_000;
/// QuickJS calls the interrupt handler once in this many steps.
const STEPS_PER_INTERRUPT: u64 = 10_000;
/// A built-in such as `fill` is one step however long its array is, so steps alone can't stop a loop around one.
/// This is the thread's own processor time, which a busy or paused machine doesn't use up.
const MOST_PROCESSOR_TIME: Duration = Duration::from_secs(30);

/// All but those that tell the time or show the garbage collector.
type Intrinsics = (Eval, RegExpCompiler, RegExp, Json, Proxy, MapSet, TypedArrays, Promise);
type Method = Persistent<Function<'static>>;

pub(crate) struct Script(Arc<Source>);

impl Script {
    pub(crate) fn new(text: &str) -> Self {
        Self(Arc::new(Source::new(text)))
    }
}

struct Methods {
    manifest: Method,
    init: Method,
    apply: Method,
    tick: Method,
    outcome: Method,
    state: Method,
    timing: Option<Method>,
}

struct ScriptInstance {
    /// Before the context, because they must be dropped first.
    methods: Methods,
    context: Context,
    steps_left: Rc<Cell<u64>>,
    source: Arc<Source>,
}

impl Program for Script {
    fn instantiate(&self, key: &[u8; 32]) -> Result<Box<dyn Instance>, Fault> {
        let cannot_start = |error| Fault(format!("QuickJS can't start: {error}"));
        let runtime = Runtime::new().map_err(cannot_start)?;
        runtime.set_memory_limit(MEMORY_BYTES);
        runtime.set_max_stack_size(STACK_BYTES);
        let steps_left = Rc::new(Cell::new(MOST_STEPS));
        runtime.set_interrupt_handler(Some(Box::new(step_counter(steps_left.clone()))));
        let context = Context::custom::<Intrinsics>(&runtime).map_err(cannot_start)?;
        let source = self.0.clone();
        let methods = context.with(|js| {
            evaluate(&js, &source, key).map_err(|error| describe(&js, error, &source, steps_left.get()))
        })?;
        Ok(Box::new(ScriptInstance { methods, context, steps_left, source }))
    }

    fn work_limit(&self) -> u64 {
        MOST_STEPS
    }
}

/// The interrupt handler. It returns true to stop the script, which can't catch that.
fn step_counter(steps_left: Rc<Cell<u64>>) -> impl FnMut() -> bool {
    let began = ThreadTime::now();
    move || {
        let spent = if began.elapsed() > MOST_PROCESSOR_TIME { u64::MAX } else { STEPS_PER_INTERRUPT };
        steps_left.set(steps_left.get().saturating_sub(spent));
        steps_left.get() == 0
    }
}

fn evaluate(js: &Ctx<'_>, source: &Source, key: &[u8; 32]) -> rquickjs::Result<Methods> {
    // QuickJS seeds this from the clock. A built module has its own.
    js.globals().get::<_, Object>("Math")?.set("random", Undefined)?;
    // A promise would catch the interrupt that stops a runaway. A built module has none.
    js.globals().remove("Promise")?;
    let (module, evaluated) = Module::declare(js.clone(), FILE_NAME, source.code())?.eval()?;
    evaluated.finish::<()>()?;
    let words: Vec<u32> = key.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let instance: Object = module.get::<_, Function>("default")?.call((words,))?;
    let method = |name: &str| {
        let function: Function = instance.get(name)?;
        let bind: Function = function.get("bind")?;
        let bound: Function = bind.call((rquickjs::function::This(function), instance.clone()))?;
        rquickjs::Result::Ok(Persistent::save(js, bound))
    };
    Ok(Methods {
        manifest: method("manifest")?,
        init: method("init")?,
        apply: method("apply")?,
        tick: method("tick")?,
        outcome: method("outcome")?,
        state: method("state")?,
        timing: instance.get::<_, Value>("timing")?.is_function().then(|| method("timing")).transpose()?,
    })
}

/// An error in words, with the studio's own line if it has one.
fn describe(js: &Ctx<'_>, error: rquickjs::Error, source: &Source, steps_left: u64) -> Fault {
    let as_text = |value| Coerced::<String>::from_js(js, value).map(|text| text.0).unwrap_or_default();
    let (thrown, stack) = match CaughtError::from_error(js, error) {
        CaughtError::Exception(error) => (as_text(error.clone().into_value()), error.stack()),
        // With no memory left for an error, QuickJS throws null.
        CaughtError::Value(value) if value.is_null() => (String::new(), None),
        CaughtError::Value(value) => (as_text(value), None),
        CaughtError::Error(error) => {
            return Fault(format!("the module doesn't have the interface that Umpire calls: {error}"));
        }
    };
    let cause = match thrown.as_str() {
        _ if steps_left == 0 => OUT_OF_WORK.to_owned(),
        "" | "InternalError: out of memory" => OUT_OF_MEMORY.to_owned(),
        "RangeError: Maximum call stack size exceeded" => OUT_OF_STACK.to_owned(),
        thrown => format!("the rules threw {}", excerpt(thrown)),
    };
    Fault(match stack.and_then(|stack| source.place(&stack)) {
        Some(place) => format!("{cause}, at {place}"),
        None => cause,
    })
}

impl<'js> FromJs<'js> for Status {
    fn from_js(js: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Self> {
        match value.as_bool() {
            Some(true) => Ok(Self::Over),
            Some(false) => Ok(Self::GoesOn),
            None => String::from_js(js, value).map(|reason| Self::Refused(excerpt(&reason))),
        }
    }
}

impl ScriptInstance {
    fn call<T: for<'js> FromJs<'js>>(
        &self,
        method: &Method,
        arguments: impl for<'js> IntoArgs<'js>,
    ) -> Result<T, Fault> {
        self.context.with(|js| {
            let result = method.clone().restore(&js).and_then(|method| method.call(arguments));
            result.map_err(|error| describe(&js, error, &self.source, self.steps_left.get()))
        })
    }
}

impl Instance for ScriptInstance {
    fn manifest(&mut self) -> Result<String, Fault> {
        self.call(&self.methods.manifest, ())
    }

    fn init(&mut self, setup: &str) -> Result<Status, Fault> {
        self.call(&self.methods.init, (setup,))
    }

    fn apply(&mut self, at: u32, verb: u32, values: &[i64]) -> Result<Status, Fault> {
        self.call(&self.methods.apply, (at, verb, values.to_vec()))
    }

    fn tick(&mut self) -> Result<Status, Fault> {
        self.call(&self.methods.tick, ())
    }

    fn outcome(&mut self) -> Result<String, Fault> {
        self.call(&self.methods.outcome, ())
    }

    fn state(&mut self) -> Result<String, Fault> {
        self.call(&self.methods.state, ())
    }

    fn timing(&mut self) -> Result<Option<String>, Fault> {
        self.methods.timing.as_ref().map(|timing| self.call(timing, ())).transpose()
    }

    fn work_left(&self) -> u64 {
        self.steps_left.get()
    }

    fn set_work_left(&mut self, work: u64) {
        self.steps_left.set(work);
    }
}
